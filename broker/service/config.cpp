#include "broker/service/config.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "broker/base/error_prefix.h"
#include "broker/service/config_parts.h"
#include "broker/service/properties.h"
#include "broker/zookeeper/zookeeper.h"

namespace cuvee {
namespace {

constexpr std::string_view allow_all_class =
    "org.apache.pinot.broker.broker.AllowAllAccessControlFactory";
constexpr std::string_view basic_auth_class =
    "org.apache.pinot.broker.broker.BasicAuthAccessControlFactory";

Result<std::string> required(PropertyReader& reader, const std::string& key,
                             std::string_view what) {
  if (std::optional<std::string> value = reader.text(key)) {
    return *std::move(value);
  }
  return invalid(fmt::format("{} must be set to {}", key, what));
}

Result<std::string> checked_zookeeper(const std::string& key, std::string address) {
  std::erase_if(address, absl::ascii_isspace);
  CUVEE_TRY(prefixed(parse_zookeeper_address(address), "{}: ", key));
  return address;
}

/// A cluster's name is one part of a path in ZooKeeper.
Status check_cluster_name(std::string_view key, const std::string& name) {
  if (absl::StrContains(name, '/') || !is_znode_path("/" + name)) {
    return invalid(fmt::format("{}: '{}' cannot be a cluster's name", key, name));
  }
  return {};
}

Status read_remotes(PropertyReader& reader, BrokerConfig& config) {
  config.is_multi_cluster = reader.text("pinot.broker.startable.class") == multi_cluster_starter;
  const std::vector<std::string> names = reader.list("pinot.remote.cluster.names");
  if (!names.empty() && !config.is_multi_cluster) {
    config.warnings.push_back(fmt::format(
        "[multi-cluster] pinot.remote.cluster.names is set, but this broker serves one cluster "
        "only. Set pinot.broker.startable.class={} to query the others",
        multi_cluster_starter));
    return {};
  }
  for (const std::string& name : std::set(names.begin(), names.end())) {
    if (name == config.local.name) {
      return invalid(
          fmt::format("pinot.remote.cluster.names names '{}', which is the local "
                      "cluster: its rows would count twice",
                      name));
    }
    const std::string key = "pinot.remote.zk.server." + name;
    std::optional<std::string> zookeeper = reader.text(key);
    if (!zookeeper) {
      return invalid(fmt::format(
          "[multi-cluster] Missing ZooKeeper configuration for cluster '{}', expected: {}", name,
          key));
    }
    CUVEE_TRY(check_cluster_name("pinot.remote.cluster.names", name));
    CUVEE_ASSIGN(std::string address, checked_zookeeper(key, *std::move(zookeeper)));
    config.remotes.push_back({.name = name, .zookeeper = std::move(address)});
  }
  return {};
}

Status read_clusters(PropertyReader& reader, BrokerConfig& config) {
  CUVEE_ASSIGN(config.local.name,
               required(reader, "pinot.cluster.name", "the local cluster's name"));
  CUVEE_ASSIGN(config.local.zookeeper,
               required(reader, "pinot.zk.server", "the local cluster's ZooKeeper address"));
  CUVEE_TRY(check_cluster_name("pinot.cluster.name", config.local.name));
  CUVEE_ASSIGN(config.local.zookeeper,
               checked_zookeeper("pinot.zk.server", config.local.zookeeper));
  CUVEE_ASSIGN(const std::int64_t session_ms,
               reader.number("zk.client.session.timeout.ms",
                             to_milliseconds(config.session_timeout), 100, INT32_MAX));
  config.session_timeout = std::chrono::milliseconds(session_ms);
  CUVEE_ASSIGN(
      config.small_cluster_segments_max,
      reader.number("cuvee.broker.small.cluster.segments",
                    static_cast<std::int64_t>(config.small_cluster_segments_max), 0, INT32_MAX));
  return read_remotes(reader, config);
}

/// Leaves `value` as it is if the key is absent.
template <class Number>
Status read_bound(PropertyReader& reader, std::string_view key, std::int64_t low, Number& value) {
  CUVEE_ASSIGN(const std::int64_t number,
               reader.number(key, static_cast<std::int64_t>(value), low, INT32_MAX));
  value = static_cast<Number>(number);
  return {};
}

Status read_port_limits(PropertyReader& reader, BrokerConfig& config) {
  PortLimits& limits = config.port;
  // With every query running, there must still be room for the calls that list and cancel them.
  limits.connections_max = std::max(limits.connections_max, 2 * config.running_queries_max);
  CUVEE_TRY(read_bound(reader, "cuvee.broker.max.connections", 1, limits.connections_max));
  CUVEE_ASSIGN(limits.held_bytes_max,
               reader.number("cuvee.broker.max.held.bytes",
                             static_cast<std::int64_t>(limits.held_bytes_max), 1, INT64_MAX));
  return {};
}

Status read_query_settings(PropertyReader& reader, BrokerConfig& config) {
  std::int64_t timeout_ms = to_milliseconds(config.timeout);
  CUVEE_TRY(read_bound(reader, "pinot.broker.timeoutMs", 1, timeout_ms));
  config.timeout = std::chrono::milliseconds(timeout_ms);
  std::int64_t default_limit = -1;  // As in Pinot, a negative limit stands for none.
  CUVEE_TRY(read_bound(reader, "pinot.broker.default.query.limit", INT32_MIN, default_limit));
  config.default_limit = default_limit < 0 ? config.default_limit : default_limit;
  CUVEE_TRY(read_bound(reader, "pinot.broker.query.response.limit", 0, config.response_limit));
  CUVEE_TRY(read_bound(reader, "cuvee.broker.retries", 0, config.retries));
  CUVEE_TRY(read_bound(reader, "cuvee.broker.max.running.queries", 1, config.running_queries_max));
  CUVEE_TRY(read_bound(reader, "cuvee.broker.max.server.requests", 1, config.server_requests_max));
  CUVEE_TRY(read_bound(reader, "cuvee.broker.max.reply.bytes", 1, config.reply_size_max));
  CUVEE_TRY(read_bound(reader, "pinot.query.join.max.rows", 1, config.join_rows_max));
  CUVEE_TRY(read_bound(reader, "pinot.query.window.max.rows", 1, config.window_rows_max));
  CUVEE_TRY(read_bound(reader, "cuvee.broker.query.memory.bytes", 1, config.query_bytes_max));
  CUVEE_ASSIGN(config.multi_stage,
               reader.flag("pinot.multistage.engine.enabled", config.multi_stage));
  CUVEE_ASSIGN(config.null_handling,
               reader.flag("pinot.broker.query.enable.null.handling", config.null_handling));
  CUVEE_ASSIGN(config.case_insensitive,
               reader.flag("enable.case.insensitive", config.case_insensitive));
  // Every cluster's config has this key, and it matters only beside a response limit.
  const std::string override_key = "pinot.broker.enable.query.limit.override";
  CUVEE_ASSIGN(const bool cuts_limits, reader.flag(override_key, false));
  if (cuts_limits && config.response_limit < INT32_MAX) {
    config.warnings.push_back(override_key +
                              " has no effect: a LIMIT that is too large is refused, not lowered");
  }
  return {};
}

Status read_zone(PropertyReader& reader, BrokerConfig& config) {
  const std::string name = reader.text(DefaultZone::property).value_or("UTC");
  CUVEE_ASSIGN(config.zone, prefixed(DefaultZone::named(name), "{}: ", DefaultZone::property));
  return {};
}

Status read_cancellation(PropertyReader& reader, BrokerConfig& config) {
  // A Pinot controller's listing fails if any registered broker has this off.
  CUVEE_ASSIGN(config.takes_cancels,
               reader.flag("pinot.broker.enable.query.cancellation", config.join));
  const std::string duplicates = reader.text("cuvee.cancel.duplicates").value_or("all");
  if (duplicates != "all" && duplicates != "one") {
    return invalid(fmt::format("cuvee.cancel.duplicates must be all or one, not '{}'", duplicates));
  }
  config.cancels_one_duplicate = duplicates == "one";
  config.trusted_remotes = reader.list("cuvee.cancel.trusted.remotes");
  return {};
}

std::set<std::string> read_tables(PropertyReader& reader, const std::string& key) {
  const std::vector<std::string> tables = reader.list(key);
  if (tables.size() == 1 && tables.front() == "*") {
    return {};
  }
  return {tables.begin(), tables.end()};
}

Status read_access(PropertyReader& reader, AccessRules& access) {
  const std::string class_key = "pinot.broker.access.control.class";
  const std::optional<std::string> access_class = reader.text(class_key);
  if (!access_class || access_class == allow_all_class) {
    return {};
  }
  if (access_class != basic_auth_class) {
    return invalid(fmt::format("{} is {}, but the only access control here is {}", class_key,
                               *access_class, basic_auth_class));
  }
  access.is_required = true;
  const std::string names_key = "pinot.broker.access.control.principals";
  for (const std::string& name : reader.list(names_key)) {
    const std::string prefix = fmt::format("{}.{}.", names_key, name);
    CUVEE_ASSIGN(std::string password, required(reader, prefix + "password", "a password"));
    access.principals.push_back({.name = name,
                                 .password = std::move(password),
                                 .tables = read_tables(reader, prefix + "tables"),
                                 .excluded_tables = read_tables(reader, prefix + "excludeTables")});
  }
  if (access.principals.empty()) {
    return invalid(fmt::format("{} must name at least one user", names_key));
  }
  return {};
}

/// The protection that an unread key asks for, if it asks for any.
std::optional<std::string_view> protection_asked(const std::string& key, const std::string& value) {
  const auto mentions = [&](const char* part) { return absl::StrContains(key, part); };
  if (key.ends_with(".rls") || (mentions("row.column.level.auth") && value != "false")) {
    return "row filters";
  }
  if (mentions("access.control")) {
    return "an access rule";
  }
  const bool is_on = !value.empty() && value != "false";
  if ((is_on && (mentions(".tls.") || mentions("nettytls"))) ||
      (mentions("access.protocols") && absl::StrContains(value, "https"))) {
    return "TLS";
  }
  return std::nullopt;
}

/// Nothing that asks for protection is ignored; the other unread keys of a broker are named.
Status review_unread(const PropertyReader& reader, BrokerConfig& config) {
  std::vector<std::string>& ignored = config.ignored_keys;
  for (const auto& [key, value] : reader.unread()) {
    const std::string relaxed = PropertyReader::relax(key);
    const auto begins = [&](const char* prefix) { return relaxed.starts_with(prefix); };
    if (begins("pinot.server.") || begins("cuvee.server.") || begins("controller.") ||
        begins("pinot.controller.") || begins("pinot.minion.")) {
      continue;
    }
    if (const auto protection = protection_asked(relaxed, absl::AsciiStrToLower(value))) {
      return invalid(
          fmt::format("{} asks for {}, which this broker would not enforce", key, *protection));
    }
    if (begins("pinot.") || begins("cuvee.")) {
      ignored.push_back(key);
    }
  }
  if (!ignored.empty()) {
    config.warnings.push_back(
        fmt::format("These keys have no effect on this broker: [{}]", fmt::join(ignored, ", ")));
  }
  return {};
}

}  // namespace

Result<BrokerConfig> read_broker_config(BrokerProperties properties, MachineNames machine) {
  PropertyReader reader(properties);
  BrokerConfig config;
  config.properties = std::move(properties);
  config.machine = std::move(machine);
  CUVEE_TRY(read_clusters(reader, config));
  CUVEE_TRY(read_shard_lists(reader, config));
  CUVEE_TRY(read_identity(reader, config));
  CUVEE_TRY(read_query_settings(reader, config));
  CUVEE_TRY(read_query_defaults(reader, config.query_defaults));
  CUVEE_TRY(read_zone(reader, config));
  CUVEE_TRY(read_port_limits(reader, config));
  CUVEE_TRY(read_cancellation(reader, config));
  CUVEE_TRY(read_access(reader, config.access));
  CUVEE_TRY(review_unread(reader, config));
  return config;
}

Result<BrokerConfig> merge_cluster_config(const BrokerConfig& config,
                                          const BrokerProperties& cluster) {
  BrokerProperties merged = config.properties;
  std::set<std::string> own;
  for (const auto& [key, value] : config.properties) {
    own.insert(PropertyReader::relax(key));
  }
  for (const auto& [written, value] : cluster) {
    // In a cluster's config, pinot.all. stands for the prefix of each role.
    constexpr std::string_view all_roles = "pinot.all.";
    const std::string key = written.starts_with(all_roles)
                                ? "pinot.broker." + written.substr(all_roles.size())
                                : written;
    if (!own.contains(PropertyReader::relax(key))) {
      merged.insert_or_assign(key, value);
    }
  }
  CUVEE_ASSIGN(BrokerConfig result, read_broker_config(std::move(merged), config.machine));
  CUVEE_TRY(check_shards_are_followed(result));
  result.policy = config.policy;
  return result;
}

}  // namespace cuvee
