#include "broker/service/config_parts.h"

#include <absl/strings/match.h>
#include <fmt/core.h>

namespace cuvee {
namespace {

constexpr std::uint16_t default_query_port = 8099;
constexpr std::string_view listeners_key = "pinot.broker.client.access.protocols";

Result<Address> read_listener(PropertyReader& reader, const std::string& port_key,
                              std::string host) {
  if (!reader.text(port_key)) {
    return invalid(fmt::format("{} must be set to the listener's port", port_key));
  }
  CUVEE_ASSIGN(const std::int64_t port, reader.number(port_key, 0, 0, UINT16_MAX));
  return Address{std::move(host), static_cast<std::uint16_t>(port)};
}

Result<Address> read_named_listener(PropertyReader& reader, const std::string& name,
                                    const std::string& default_host) {
  const std::string prefix = fmt::format("{}.{}.", listeners_key, name);
  const std::optional<std::string> given = reader.text(prefix + "protocol");
  const std::string protocol = given.value_or(name);
  if (protocol == "https") {
    return invalid(fmt::format("{} asks for TLS, which this broker would not enforce",
                               given ? prefix + "protocol" : std::string(listeners_key)));
  }
  if (protocol != "http") {
    return invalid(fmt::format("{}protocol must be set to http", prefix));
  }
  return read_listener(reader, prefix + "port",
                       reader.text(prefix + "host").value_or(default_host));
}

Status read_listeners(PropertyReader& reader, BrokerConfig& config) {
  const std::string host = reader.text("cuvee.broker.listen.host").value_or("0.0.0.0");
  config.listeners.clear();
  if (const std::string key = "pinot.broker.client.queryPort"; reader.text(key)) {
    CUVEE_ASSIGN(config.listeners.emplace_back(), read_listener(reader, key, host));
  }
  for (const std::string& name : reader.list(listeners_key)) {
    CUVEE_ASSIGN(config.listeners.emplace_back(), read_named_listener(reader, name, host));
  }
  if (config.listeners.empty()) {
    config.listeners.push_back({host, default_query_port});
  }
  return {};
}

Result<std::string> read_host(PropertyReader& reader, const BrokerConfig& config) {
  CUVEE_ASSIGN(const bool is_by_name, reader.flag("pinot.set.instance.id.to.hostname", false));
  if (std::optional<std::string> host = reader.text("pinot.broker.hostname")) {
    return *std::move(host);
  }
  if (is_by_name) {
    return config.machine.name ? config.machine.name() : config.machine.address;
  }
  // A broker that listens on one address cannot be reached at the machine's other ones.
  const std::string& bound = config.listeners.front().host;
  return bound == "0.0.0.0" || bound == "::" ? config.machine.address : bound;
}

Status read_instance_id(PropertyReader& reader, BrokerConfig& config) {
  // The later key wins.
  for (const char* key : {"instanceId", "pinot.broker.instance.id"}) {
    if (std::optional<std::string> id = reader.text(key)) {
      if (!id->starts_with("Broker_") || absl::StrContains(*id, '/')) {
        return invalid(
            fmt::format("{} must begin with Broker_ and hold no slash, not '{}'", key, *id));
      }
      config.instance_id = *std::move(id);
    }
  }
  return {};
}

Status read_tags(PropertyReader& reader, BrokerConfig& config) {
  if (std::vector<std::string> tags = reader.list("pinot.broker.instance.tags"); !tags.empty()) {
    config.tags = std::move(tags);
    config.has_own_tags = true;
  }
  for (const std::string& tag : config.tags) {
    if (!tag.ends_with("_BROKER")) {
      return invalid(
          fmt::format("each of pinot.broker.instance.tags must end in _BROKER, not '{}'", tag));
    }
  }
  CUVEE_ASSIGN(config.needs_tags, reader.flag("pinot.broker.enforce.instance.tags", false));
  return {};
}

}  // namespace

Status read_identity(PropertyReader& reader, BrokerConfig& config) {
  CUVEE_TRY(read_listeners(reader, config));
  CUVEE_ASSIGN(config.address.host, read_host(reader, config));
  config.address.port = config.listeners.front().port;
  CUVEE_TRY(read_instance_id(reader, config));
  CUVEE_TRY(read_tags(reader, config));
  CUVEE_ASSIGN(config.join, reader.flag("cuvee.broker.join", config.join));
  CUVEE_ASSIGN(const std::int64_t delay_ms,
               reader.number("pinot.broker.delayShutdownTimeMs",
                             to_milliseconds(config.shutdown_delay), 0, INT32_MAX));
  config.shutdown_delay = std::chrono::milliseconds(delay_ms);
  return {};
}

}  // namespace cuvee
