#include "sim/federation/declarations.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "broker/base/text.h"
#include "broker/compute/cast.h"
#include "broker/service/properties.h"
#include "fakes/controller/table_rules.h"
#include "fakes/ingestion/partitioning.h"
#include "fakes/server/older_version.h"
#include "fakes/server/query/json_index.h"

namespace cuvee::sim {
namespace {

/// Finds the place to which an error message refers. Of the places that are offered by name, it
/// picks the one that the message names first. If two names begin there, the longer wins.
class ErrorLocator {
 public:
  ErrorLocator(const Scenario& scenario, std::string message)
      : mistake_{{scenario.file}, std::move(message)} {}

  void offer(std::string_view name, const Place& place) {
    const std::size_t at = mistake_.message.find(name);
    if (at < first_ || (at == first_ && at != std::string::npos && name.size() > size_)) {
      first_ = at;
      size_ = name.size();
      mistake_.place = place;
    }
  }
  [[nodiscard]] const Mistake& mistake() const { return mistake_; }

 private:
  Mistake mistake_;
  std::size_t first_ = std::string::npos;
  std::size_t size_ = 0;
};

Mistake blame_key(const Scenario& scenario, std::string message) {
  ErrorLocator locator(scenario, std::move(message));
  for (const auto& [key, place] : scenario.places) {
    locator.offer(key, place);
  }
  return locator.mistake();
}

auto key_finder(std::string_view key) {
  return [relaxed = PropertyReader::relax(key)](const auto& entry) {
    return PropertyReader::relax(entry.first) == relaxed;
  };
}

bool places_a_fake(std::string_view key) {
  static constexpr std::array keys = {"pinot.server.instance.id", "pinot.server.netty.host",
                                      "pinot.server.netty.port",  "pinot.server.adminapi.port",
                                      "controller.host",          "controller.port"};
  return std::ranges::count(keys, PropertyReader::relax(key)) > 0;
}

/// Refuses a key that no broker reads. A broker only warns of it, and nobody sees the log of a run
/// that passes.
Read<> check_own_keys(const Scenario& scenario, const Settings& given, const BrokerConfig& config) {
  for (const auto& [key, value] : given) {
    if (key.starts_with("cuvee.broker.") && std::ranges::count(config.ignored_keys, key) > 0) {
      return blame_key(scenario, fmt::format("unknown key '{}'; docs/broker.md lists them", key));
    }
  }
  return {};
}

void lay_over(Settings& base, const Settings& over) {
  for (const auto& [key, value] : over) {
    std::erase_if(base, key_finder(key));
    base[key] = value;
  }
}

/// The clusters that have a table, each with its own declaration of it.
using Copies = std::vector<std::pair<const ClusterSpec*, const TableSpec*>>;
using CopiesByName = std::map<std::string, Copies>;

CopiesByName copies_of_members(const Scenario& scenario) {
  CopiesByName copies;
  for (const LogicalTableSpec& table : scenario.logical_tables) {
    for (const LogicalTableSpec::Member& member : table.members) {
      for (const TableType type : {TableType::offline, TableType::realtime}) {
        copies.try_emplace(with_table_type(member.table, type));
      }
    }
  }
  for (const ClusterSpec& cluster : scenario.clusters) {
    for (const TableSpec& table : cluster.tables) {
      if (const auto found = copies.find(table.name); found != copies.end()) {
        found->second.emplace_back(&cluster, &table);
      }
    }
  }
  return copies;
}

std::vector<std::string> typed_names(const CopiesByName& copies, const std::string& member) {
  if (table_type_of(member)) {
    return {member};
  }
  std::vector<std::string> names;
  for (const TableType type : {TableType::offline, TableType::realtime}) {
    if (std::string name = with_table_type(member, type); !copies.at(name).empty()) {
      names.push_back(std::move(name));
    }
  }
  return names.empty() ? std::vector{with_table_type(member, TableType::offline)} : names;
}

/// A logical table has every column that some member has, in the widest of their types.
void widen_schema(std::optional<Schema>& schema, const Schema& member) {
  if (!schema) {
    schema = member;
    return;
  }
  for (const Field& field : member.fields) {
    const Field* known = schema->find_ignoring_case(field.name);
    if (known == nullptr) {
      schema->fields.push_back(field);
    } else if (known->type != field.type && widens_to(known->type, field.type)) {
      schema->fields[known - schema->fields.data()] = field;
    }
  }
  for (const UnsupportedField& field : member.unsupported) {
    if (schema->find_unsupported(field.name) == nullptr &&
        schema->find_ignoring_case(field.name) == nullptr) {
      schema->unsupported.push_back(field);
    }
  }
}

fakes::DeclaredLogicalTable declare_logical_table(const Scenario& scenario,
                                                  const ClusterSpec& cluster,
                                                  const CopiesByName& all_copies,
                                                  const LogicalTableSpec& spec) {
  fakes::DeclaredLogicalTable table{.config = {.name = spec.name}};
  LogicalTableConfig& config = table.config;
  std::vector<std::string> offline_members;
  // A local member makes the best reference, and one that exists somewhere the next best.
  int offline_merit = -1;
  int realtime_merit = -1;
  for (const LogicalTableSpec::Member& member : spec.members) {
    for (const std::string& name : typed_names(all_copies, member.table)) {
      const Copies& copies = all_copies.at(name);
      const bool is_here = std::ranges::count(copies, &cluster, &Copies::value_type::first) > 0;
      // The tables of a real cluster are not known, so it may have a copy of the member.
      const bool multi_cluster = member.multi_cluster.value_or(
          !is_here || copies.size() > 1 ||
          std::ranges::any_of(scenario.clusters, &ClusterSpec::is_real));
      if (!multi_cluster && !is_here && !copies.empty()) {
        continue;
      }
      config.members[name] = {multi_cluster};
      for (const auto& [owner, copy] : copies) {
        widen_schema(table.schema, copy->schema);
      }
      const bool is_offline = table_type_of(name) == TableType::offline;
      int& best = is_offline ? offline_merit : realtime_merit;
      if (const int merit = (is_here ? 1 : 0) + (copies.empty() ? 0 : 1); merit > best) {
        best = merit;
        (is_offline ? config.offline_reference : config.realtime_reference) = name;
      }
      if (is_offline) {
        offline_members.push_back(name);
      }
    }
  }
  if (config.is_hybrid()) {
    config.time_boundary = {.included_tables = std::move(offline_members)};
  }
  if (table.schema) {
    table.schema->name = spec.name;
    table.schema->primary_key.clear();
  }
  return table;
}

Status declare_segment(fakes::DeclaredTable& table, std::size_t number, Batch rows) {
  const TableConfig& config = table.config;
  CUVEE_ASSIGN(const auto partitions, split_by_partition(config, table.schema, rows));
  if (!partitions) {
    table.segments.emplace_back(segment_name(config.name, number), std::move(rows));
    return {};
  }
  for (const auto& [partition, own] : *partitions) {
    table.segments.emplace_back(
        segment_name(fmt::format("{}_p{}", raw_table_name(config.name), partition), number),
        rows.take(own));
  }
  return {};
}

}  // namespace

Result<std::optional<PartitionRows>> split_by_partition(const TableConfig& config,
                                                        const Schema& schema, const Batch& rows) {
  const auto found = fakes::Partitioning::of(config);
  const auto partitioning = found && (config.is_upsert || config.is_dedup) ? *found : std::nullopt;
  if (!partitioning) {
    return std::optional<PartitionRows>();
  }
  CUVEE_ASSIGN(PartitionRows partitions, partitioning->split(schema, rows));
  return std::optional(std::move(partitions));
}

Result<fakes::DeclaredTable> declare_table(const TableSpec& spec, TimeOfDay now) {
  fakes::DeclaredTable table{.schema = spec.schema};
  CUVEE_ASSIGN(table.config, config_of(spec));
  if (spec.table_config.is_null()) {
    fakes::assume_json_indexes(table.config);
  }
  if (!spec.schema_json.is_null()) {
    CUVEE_TRY(fakes::check_schema_settings(spec.schema_json, table.config));
  }
  CUVEE_ASSIGN(const auto ingestion, fakes::Ingestion::compile(table.config, spec.schema, now));
  std::size_t number = 0;
  for (Batch& given : segments_of(spec)) {
    CUVEE_ASSIGN(Batch rows, ingestion.apply(std::move(given)));
    CUVEE_TRY(declare_segment(table, number++, std::move(rows)));
  }
  return table;
}

Settings properties_of(const Scenario& scenario, const ClusterSpec& cluster) {
  Settings properties = scenario.config;
  lay_over(properties, cluster.config);
  return properties;
}

Read<Settings> server_properties(const Scenario& scenario, const ClusterSpec& cluster,
                                 std::size_t position) {
  Settings properties = properties_of(scenario, cluster);
  if (const auto given = properties.find(fakes::server_version_key); given != properties.end()) {
    const std::vector<std::string> versions = split(given->second, ',');
    given->second = versions.empty() ? "" : std::string(trim(versions[position % versions.size()]));
  }
  if (const Result<PinotVersion> version = fakes::played_version(properties); !version) {
    return blame_key(scenario, version.error().message);
  }
  return properties;
}

Read<BrokerConfig> declare_broker(const Scenario& scenario, const ClusterSpec& cluster,
                                  const Address& address, const Settings& zookeepers) {
  Settings wiring = {{"pinot.cluster.name", cluster.name},
                     {"pinot.zk.server", zookeepers.at(cluster.name)},
                     {"pinot.broker.hostname", address.host},
                     {"pinot.broker.client.queryPort", std::to_string(address.port)},
                     {"pinot.broker.instance.id", instance_id(InstanceType::broker, address)},
                     {"cuvee.broker.listen.host", address.host}};
  // A `stop` step waits for its node, so brokers have no shutdown delay unless the scenario sets
  // one.
  Settings properties = {{"cuvee.broker.join", "true"}, {"pinot.broker.delayShutdownTimeMs", "0"}};
  if (scenario.broker == Policy::pinot) {
    properties["cuvee.cancel.duplicates"] = "one";
  }
  if (const std::vector<std::string> remotes = remotes_of(scenario, cluster); !remotes.empty()) {
    properties["pinot.broker.startable.class"] = multi_cluster_starter;
    properties["pinot.remote.cluster.names"] = fmt::to_string(fmt::join(remotes, ","));
    for (const std::string& remote : remotes) {
      wiring["pinot.remote.zk.server." + remote] = zookeepers.at(remote);
    }
  }
  const Settings given = properties_of(scenario, cluster);
  for (const auto& [key, value] : given) {
    if (std::ranges::any_of(wiring, key_finder(key)) || places_a_fake(key)) {
      return blame_key(scenario, fmt::format("'{}' cannot be set: a scenario names and places its "
                                             "nodes itself",
                                             key));
    }
  }
  lay_over(properties, given);
  if (cluster.is_real()) {
    lay_over(properties, {{"cuvee.broker.join", "false"}});
  }
  properties.merge(wiring);
  Result<BrokerConfig> config = read_broker_config(std::move(properties));
  if (!config) {
    return blame_key(scenario, config.error().message);
  }
  config->policy = scenario.broker;
  CUVEE_TRY(check_own_keys(scenario, given, *config));
  return std::move(*config);
}

std::string tenant_of(const BrokerConfig& config) {
  return config.tags.empty() ? std::string(default_tenant)
                             : config.tags[0].substr(0, config.tags[0].rfind('_'));
}

Read<fakes::DeclaredCluster> declare_tables(const Scenario& scenario, const ClusterSpec& cluster,
                                            const std::string& broker_tenant, TimeOfDay now) {
  fakes::DeclaredCluster declared;
  for (const TableSpec& spec : cluster.tables) {
    Result<fakes::DeclaredTable> table = declare_table(spec, now);
    if (!table) {
      return Mistake{spec.place, table.error().message};
    }
    declared.tables.push_back(std::move(*table));
  }
  const CopiesByName copies = copies_of_members(scenario);
  for (const LogicalTableSpec& spec : scenario.logical_tables) {
    fakes::DeclaredLogicalTable table = declare_logical_table(scenario, cluster, copies, spec);
    table.config.broker_tenant = broker_tenant;
    if (!table.config.members.empty()) {
      declared.logical_tables.push_back(std::move(table));
    }
  }
  return declared;
}

Mistake locate_refusal(const Scenario& scenario, const ClusterSpec& cluster, const Error& refusal) {
  ErrorLocator locator(scenario, refusal.message);
  for (const LogicalTableSpec& table : scenario.logical_tables) {
    locator.offer(table.name, table.place);
  }
  for (const TableSpec& table : cluster.tables) {
    locator.offer(table.name, table.place);
  }
  return {locator.mistake().place, fmt::format("in {}: {}", cluster.name, refusal.message)};
}

}  // namespace cuvee::sim
