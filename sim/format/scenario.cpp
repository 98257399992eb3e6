#include "sim/format/scenario.h"

#include <fmt/core.h>

#include <algorithm>

namespace cuvee::sim {

Roster roster_of(const Scenario& scenario) {
  Roster roster;
  for (const ClusterSpec& cluster : scenario.clusters) {
    if (cluster.is_real()) {
      roster.add_real_cluster(cluster.name, cluster.brokers);
    } else {
      roster.add_cluster(cluster.name, cluster.zookeepers, cluster.servers, cluster.brokers);
    }
  }
  return roster;
}

Read<> check_can_simulate(const Scenario& scenario) {
  const auto real = std::ranges::find_if(scenario.clusters, &ClusterSpec::is_real);
  if (real == scenario.clusters.end()) {
    return {};
  }
  return Mistake{real->zookeeper_place,
                 fmt::format("{} is a real cluster, which cannot be simulated; use 'cuvee run "
                             "--live' or 'cuvee up'",
                             real->name)};
}

std::vector<std::string> remotes_of(const Scenario& scenario, const ClusterSpec& cluster) {
  if (cluster.remotes) {
    return *cluster.remotes;
  }
  std::vector<std::string> others;
  for (const ClusterSpec& other : scenario.clusters) {
    if (other.name != cluster.name) {
      others.push_back(other.name);
    }
  }
  return others;
}

Result<TableConfig> config_of(const TableSpec& table) {
  Json json = table.table_config;
  if (json.is_null()) {
    json = TableConfig::minimal_json(table.name, table.replicas, table.time_column);
    if (!table.time_column.empty()) {
      json["routing"]["segmentPrunerTypes"] = {"time"};
    }
  }
  CUVEE_ASSIGN(TableConfig config, TableConfig::from_json(std::move(json)));
  if (table.ingested) {
    config.set_custom(TableConfig::ingested_key);
  }
  return config;
}

std::string segment_name(std::string_view table, std::size_t number) {
  return fmt::format("{}_{}", without_database(raw_table_name(table)), number);
}

Status make_date_time(Field& field) {
  const bool by_day = field.type == Type::int32 || field.type == Type::string;
  if (!by_day && field.type != Type::int64 && field.type != Type::timestamp) {
    return invalid(fmt::format("a time column is an INT, LONG, TIMESTAMP or STRING; '{}' is {}",
                               field.name, to_string(field.type)));
  }
  field.kind = FieldKind::date_time;
  field.granularity = by_day ? "1:DAYS" : "1:MILLISECONDS";
  field.format = field.granularity + (field.type == Type::string ? ":SIMPLE_DATE_FORMAT:yyyy-MM-dd"
                                      : field.type == Type::timestamp ? ":TIMESTAMP"
                                                                      : ":EPOCH");
  return {};
}

std::vector<Batch> segments_of(const TableSpec& table) {
  const std::size_t rows = table.rows.row_count();
  const std::size_t count = std::min<std::size_t>(table.segments, rows);
  std::vector<Batch> segments;
  segments.reserve(count);
  for (std::size_t begin = 0; begin < rows;) {
    const std::size_t size = rows / count + (segments.size() < rows % count ? 1 : 0);
    segments.push_back(table.rows.slice(begin, begin + size));
    begin += size;
  }
  return segments;
}

}  // namespace cuvee::sim
