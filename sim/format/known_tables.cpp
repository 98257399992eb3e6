#include "sim/format/known_tables.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/faults/words.h"

namespace cuvee::sim {

KnownTables::KnownTables(const Scenario& scenario) {
  for (const ClusterSpec& spec : scenario.clusters) {
    Cluster& cluster = clusters_[spec.name];
    for (const TableSpec& table : spec.tables) {
      cluster.schemas[table.schema.name] = table.schema;
      if (const Result<TableConfig> config = config_of(table);
          config && !table.table_config.is_null()) {
        cluster.configs[table.name] = *config;
        // Its declared segments may be named after their partitions.
        cluster.names_own_segments |= config->is_upsert || config->is_dedup;
      }
      std::set<std::string>& segments = cluster.segments[table.name];
      for (std::size_t number = 0;
           number < std::min<std::size_t>(table.segments, table.rows.row_count()); ++number) {
        segments.insert(segment_name(table.name, number));
      }
    }
  }
  for (const LogicalTableSpec& table : scenario.logical_tables) {
    logical_tables_.insert(table.name);
  }
}

void KnownTables::learn(const std::string& cluster_name, const HttpStep& request) {
  if (request.method != "POST" && request.method != "PUT") {
    return;
  }
  Cluster& cluster = clusters_.at(cluster_name);
  const std::string_view path = request.path;
  if (path.starts_with("/ingestFrom") || path.starts_with("/segments") || path.starts_with("/v2")) {
    cluster.names_own_segments = true;
    return;
  }
  const Result<Json> body = parse_json(request.body);
  if (!body || !body->is_object()) {
    return;
  }
  const auto qualified = [&request](const std::string& name) {
    const Result<std::string> full = qualify_table_name(name, request.database);
    return full ? *full : name;
  };
  if (path.starts_with("/schemas")) {
    if (const Result<Schema> schema = schema_from_json(*body)) {
      cluster.schemas[qualified(schema->name)] = *schema;
    }
  } else if (path.starts_with("/tables")) {
    if (const Result<TableConfig> config = TableConfig::from_json(*body)) {
      cluster.segments.try_emplace(qualified(config->name));
      cluster.configs[qualified(config->name)] = *config;
    }
  } else if (const auto name = body->find("tableName"); name != body->end() && name->is_string()) {
    logical_tables_.insert(qualified(name->get<std::string>()));
  }
}

void KnownTables::learn(const LoadStep& load) {
  std::set<std::string>& segments = clusters_.at(load.cluster).segments[load.table];
  segments.insert(load.segment.empty() ? fresh_segment_name(load.table, segments) : load.segment);
}

void KnownTables::learn(const std::string& cluster, const std::string& table, Schema schema,
                        TableConfig config, const std::vector<std::string>& segments) {
  clusters_.at(cluster).configs[table] = std::move(config);
  clusters_.at(cluster).schemas[std::string(raw_table_name(table))] = std::move(schema);
  clusters_.at(cluster).segments[table].insert(segments.begin(), segments.end());
}

std::vector<KnownTables::Tables::const_iterator> KnownTables::Cluster::meant_by(
    std::string_view name) const {
  std::vector<Tables::const_iterator> meant;
  for (const TableType type : {TableType::offline, TableType::realtime}) {
    const auto table = segments.find(with_table_type(raw_table_name(name), type));
    if (table != segments.end() && table_type_of(name).value_or(type) == type) {
      meant.push_back(table);
    }
  }
  return meant;
}

Result<std::string> KnownTables::find(const std::string& cluster, std::string_view name) const {
  CUVEE_ASSIGN(const std::string full, qualify_table_name(name, ""));
  if (const auto meant = clusters_.at(cluster).meant_by(full); !meant.empty()) {
    return meant[0]->first;
  }
  std::vector<std::string> names;
  for (const auto& [table, segments] : clusters_.at(cluster).segments) {
    names.emplace_back(table_type_of(full) ? table : raw_table_name(table));
  }
  return invalid(fmt::format("in {}: {}", cluster, unknown("table", name, names)));
}

Result<Schema> KnownTables::schema_of(const std::string& cluster, std::string_view table) const {
  const auto& schemas = clusters_.at(cluster).schemas;
  const auto found = schemas.find(raw_table_name(table));
  if (found == schemas.end()) {
    return invalid(fmt::format("no earlier step gives '{}' a schema", table));
  }
  return found->second;
}

TableConfig KnownTables::table_config(const std::string& cluster, const std::string& table) const {
  const auto& configs = clusters_.at(cluster).configs;
  const auto found = configs.find(table);
  return found == configs.end() ? TableConfig() : found->second;
}

Status KnownTables::check_segment(const std::string& cluster, std::string_view table,
                                  const std::string& segment) const {
  const auto meant = clusters_.at(cluster).meant_by(table);
  if (clusters_.at(cluster).names_own_segments ||
      std::ranges::any_of(meant, [&](auto one) { return one->second.contains(segment); })) {
    return {};
  }
  std::vector<std::string> names;
  for (const auto one : meant) {
    names.insert(names.end(), one->second.begin(), one->second.end());
  }
  return invalid(unknown("segment", segment, names));
}

Status KnownTables::check_anywhere(std::string_view name) const {
  CUVEE_ASSIGN(const std::string full, qualify_table_name(name, ""));
  const auto has_it = [&full](const auto& cluster) {
    return !cluster.second.meant_by(full).empty();
  };
  if (logical_tables_.contains(std::string(name)) || std::ranges::any_of(clusters_, has_it)) {
    return {};
  }
  std::set<std::string> names = logical_tables_;
  for (const auto& [cluster_name, cluster] : clusters_) {
    for (const auto& [table, segments] : cluster.segments) {
      names.emplace(raw_table_name(table));
    }
  }
  return invalid(unknown("table", name, {names.begin(), names.end()}));
}

}  // namespace cuvee::sim
