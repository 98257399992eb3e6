#include "sim/format/readers/known_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <memory>
#include <set>

#include "broker/helix/cluster_paths.h"
#include "broker/zookeeper/zookeeper.h"
#include "sim/faults/words.h"

namespace cuvee::sim {

KnownTables::KnownTables(const Scenario& scenario) {
  for (const ClusterSpec& spec : scenario.clusters) {
    Cluster& cluster = clusters_[spec.name];
    for (const TableSpec& table : spec.tables) {
      cluster.schemas.set(table.schema.name, std::make_shared<Schema>(table.schema));
      if (const Result<TableConfig> config =
              table.table_config.is_null() ? Error{} : config_of(table)) {
        cluster.add_table(table.name, *config);
        // The declared segments of an upsert or dedup table may be named after their partitions.
        cluster.names_own_segments |= config->is_upsert || config->is_dedup;
      }
      cluster.segments_of(table.name) = UsedSegmentNames(
          table.name, std::min<std::size_t>(table.segments, table.rows.row_count()));
    }
  }
  for (const LogicalTableSpec& table : scenario.logical_tables) {
    add_logical_table(table.name);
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
      cluster.schemas.set(qualified(schema->name), std::make_shared<Schema>(*schema));
    }
  } else if (path.starts_with("/tables")) {
    if (const Result<TableConfig> config = TableConfig::from_json(*body)) {
      cluster.add_table(qualified(config->name), *config);
    }
  } else if (const auto name = body->find("tableName"); name != body->end() && name->is_string()) {
    add_logical_table(qualified(name->get<std::string>()));
  }
}

void KnownTables::learn(const LoadStep& load) {
  UsedSegmentNames& segments = clusters_.at(load.cluster).segments_of(load.table);
  segments.add(load.segment.empty() ? segments.fresh() : load.segment);
}

void KnownTables::learn(const std::string& cluster_name, std::string_view path,
                        const std::string& data) {
  Cluster& cluster = clusters_.at(cluster_name);
  const ClusterPaths paths(cluster_name);
  const std::string_view parent = znode_parent(path);
  const std::string name(znode_name(path));
  if (znode_parent(parent) == paths.segment()) {
    cluster.segments_of(std::string(znode_name(parent))).add(name);
  } else if (parent == paths.table_config()) {
    Result<TableConfig> config = decode_as<TableConfig>(data);
    cluster.add_table(name, config ? *std::move(config) : TableConfig());
  } else if (parent == paths.schema()) {
    const Result<SchemaRecord> record = decode_as<SchemaRecord>(data);
    if (Result<Schema> schema = record ? parse_schema(record->json) : record.error()) {
      cluster.schemas.set(name, std::make_shared<Schema>(*std::move(schema)));
    }
  } else if (parent == paths.logical_table()) {
    add_logical_table(name);
  }
}

void KnownTables::add_logical_table(const std::string& name) {
  logical_tables_.set(name, std::make_shared<std::monostate>());
}

std::vector<std::string> KnownTables::Cluster::meant_by(std::string_view name) const {
  std::vector<std::string> meant;
  for (const TableType type : {TableType::offline, TableType::realtime}) {
    std::string table = with_table_type(name, type);
    if (segments.find(table) && table_type_of(name).value_or(type) == type) {
      meant.push_back(std::move(table));
    }
  }
  return meant;
}

UsedSegmentNames& KnownTables::Cluster::segments_of(const std::string& table) {
  return segments.edit(table, [&table] { return UsedSegmentNames(table); });
}

void KnownTables::Cluster::add_table(const std::string& table, TableConfig config) {
  segments_of(table);
  configs.set(table, std::make_shared<TableConfig>(std::move(config)));
}

Result<std::string> KnownTables::find(const std::string& cluster, std::string_view name) const {
  CUVEE_ASSIGN(const std::string full, qualify_table_name(name, ""));
  if (const auto meant = clusters_.at(cluster).meant_by(full); !meant.empty()) {
    return meant[0];
  }
  std::vector<std::string> names;
  for (const auto& [table, segments] : clusters_.at(cluster).segments.all()) {
    names.emplace_back(table_type_of(full) ? table : raw_table_name(table));
  }
  return invalid(fmt::format("in {}: {}", cluster, unknown("table", name, names)));
}

Result<Schema> KnownTables::schema_of(const std::string& cluster, std::string_view table) const {
  const auto schema = clusters_.at(cluster).schemas.find(raw_table_name(table));
  if (!schema) {
    return invalid(fmt::format("no earlier step gives '{}' a schema", table));
  }
  return *schema;
}

TableConfig KnownTables::table_config(const std::string& cluster, const std::string& table) const {
  const auto config = clusters_.at(cluster).configs.find(table);
  return config ? *config : TableConfig();
}

Status KnownTables::check_segment(const std::string& cluster, std::string_view table,
                                  const std::string& segment) const {
  const Cluster& known = clusters_.at(cluster);
  const std::vector<std::string> meant = known.meant_by(table);
  const auto has_it = [&](const std::string& one) {
    return known.segments.find(one)->contains(segment);
  };
  if (known.names_own_segments || std::ranges::any_of(meant, has_it)) {
    return {};
  }
  std::vector<std::string> names;
  for (const std::string& one : meant) {
    std::ranges::move(known.segments.find(one)->all(), std::back_inserter(names));
  }
  return invalid(unknown("segment", segment, names));
}

Status KnownTables::check_anywhere(std::string_view name) const {
  CUVEE_ASSIGN(const std::string full, qualify_table_name(name, ""));
  const auto has_it = [&full](const auto& cluster) {
    return !cluster.second.meant_by(full).empty();
  };
  if (logical_tables_.find(name) || std::ranges::any_of(clusters_, has_it)) {
    return {};
  }
  std::set<std::string> names;
  for (const auto& [table, nothing] : logical_tables_.all()) {
    names.insert(table);
  }
  for (const auto& [cluster_name, cluster] : clusters_) {
    for (const auto& [table, segments] : cluster.segments.all()) {
      names.emplace(raw_table_name(table));
    }
  }
  return invalid(unknown("table", name, {names.begin(), names.end()}));
}

}  // namespace cuvee::sim
