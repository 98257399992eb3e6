#include "broker/helix/instance.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace cuvee {
namespace {

std::string_view id_prefix(InstanceType type) {
  constexpr std::string_view by_type[] = {"Controller_", "Broker_", "Server_", "Minion_"};
  return by_type[static_cast<int>(type)];
}

std::optional<std::uint16_t> instance_port(std::string_view text) {
  int port = 0;
  if (!absl::SimpleAtoi(std::string(text), &port) || port <= 0 || port > 65535) {
    return std::nullopt;
  }
  return static_cast<std::uint16_t>(port);
}

Result<Address> instance_address(const Record& record) {
  std::string_view host = record.text("HELIX_HOST");
  std::string_view port = record.text("HELIX_PORT");
  if (const std::size_t split = record.id.rfind('_'); host.empty() && split != std::string::npos) {
    host = std::string_view(record.id).substr(0, split);
    port = std::string_view(record.id).substr(split + 1);
  }
  if (const auto prefix = id_prefix(instance_type_of(record.id)); host.starts_with(prefix)) {
    host.remove_prefix(prefix.size());
  }
  const auto number = instance_port(port);
  if (host.empty() || !number) {
    return invalid(fmt::format("instance '{}' has no valid host and port", record.id));
  }
  return Address{std::string(host), *number};
}

}  // namespace

InstanceType instance_type_of(std::string_view id) {
  for (const auto type : {InstanceType::controller, InstanceType::broker, InstanceType::minion}) {
    if (id.starts_with(id_prefix(type))) {
      return type;
    }
  }
  return InstanceType::server;
}

std::string instance_id(InstanceType type, const Address& address) {
  return fmt::format("{}{}_{}", id_prefix(type), address.host, address.port);
}

std::string broker_tag(std::string_view tenant) { return fmt::format("{}_BROKER", tenant); }

std::string server_tag(std::string_view tenant, TableType type) {
  return fmt::format("{}_{}", tenant, to_string(type));
}

InstanceConfig InstanceConfig::create(InstanceType type, const Address& address,
                                      std::string_view tenant) {
  InstanceConfig config;
  config.id = instance_id(type, address);
  config.address = address;
  if (type == InstanceType::server) {
    config.tags = {server_tag(tenant, TableType::offline), server_tag(tenant, TableType::realtime)};
  } else if (type == InstanceType::broker) {
    config.tags = {broker_tag(tenant)};
  } else if (type == InstanceType::controller) {
    config.tags = {"controller"};
  }
  return config;
}

bool InstanceConfig::has_tag(std::string_view tag) const {
  return std::ranges::find(tags, tag) != tags.end();
}

std::string InstanceConfig::host_name() const {
  const std::string_view label = rest.text(instance_label_key);
  return label.empty() ? address.host : std::string(label);
}

Result<InstanceConfig> InstanceConfig::from_record(Record record) {
  InstanceConfig config;
  CUVEE_ASSIGN(config.address, instance_address(record));
  config.admin_port = instance_port(record.text("adminPort"));
  config.enabled = record.flag("HELIX_ENABLED", true);
  config.shutdown_in_progress = record.flag("shutdownInProgress");
  config.queries_disabled = record.flag("queriesDisabled");
  if (auto tags = record.list_fields.extract("TAG_LIST")) {
    config.tags = std::move(tags.mapped());
  }
  for (const char* key : {"HELIX_HOST", "HELIX_PORT", "adminPort", "HELIX_ENABLED",
                          "shutdownInProgress", "queriesDisabled"}) {
    record.simple_fields.erase(key);
  }
  config.id = std::exchange(record.id, {});
  config.rest = std::move(record);
  return config;
}

Record InstanceConfig::to_record() const {
  Record record = rest;
  record.id = id;
  StringMap& fields = record.simple_fields;
  fields["HELIX_HOST"] = address.host;
  fields["HELIX_PORT"] = std::to_string(address.port);
  if (admin_port) {
    fields["adminPort"] = std::to_string(*admin_port);
  }
  if (!enabled) {
    fields["HELIX_ENABLED"] = "false";
  }
  if (shutdown_in_progress || instance_type_of(id) == InstanceType::server) {
    fields["shutdownInProgress"] = shutdown_in_progress ? "true" : "false";
  }
  if (queries_disabled) {
    fields["queriesDisabled"] = "true";
  }
  record.list_fields["TAG_LIST"] = tags;
  return record;
}

Result<LiveInstance> LiveInstance::from_record(const Record& record) {
  LiveInstance live{record.id, std::string(record.text("SESSION_ID")),
                    std::string(record.text("LIVE_INSTANCE"))};
  if (live.session.empty()) {
    return invalid(fmt::format("live instance '{}' has no SESSION_ID", record.id));
  }
  return live;
}

Record LiveInstance::to_record() const {
  // A version below 0.4 would stop a real controller's work on every table.
  return {id, {{"HELIX_VERSION", "1.3.2"}, {"LIVE_INSTANCE", process}, {"SESSION_ID", session}}};
}

std::string session_name(std::int64_t session_id) {
  return fmt::format("{:x}", static_cast<std::uint64_t>(session_id));
}

}  // namespace cuvee
