#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "broker/protocol/policy.h"
#include "broker/protocol/schema.h"
#include "broker/protocol/table_config.h"
#include "sim/faults/injector.h"
#include "sim/format/step.h"

namespace cuvee::sim {

struct TableSpec {
  std::string name;  ///< With its database and type.
  Schema schema;     ///< Named as the table is, without the type.
  Json schema_json;  ///< As it was given, with settings that a Schema does not keep; or null.
  /// Pinot's JSON, or null for the least that Pinot takes. It agrees with the members below.
  Json table_config;
  std::string time_column;
  int segments = 1;
  int replicas = 1;
  bool ingested = false;
  Batch rows;  ///< One column for each field of the schema, in its order.
  Place place;
};

struct ClusterSpec {
  std::string name;
  int zookeepers = 1;
  int brokers = 1;
  int servers = 1;
  std::optional<std::vector<std::string>> remotes;  ///< When absent, all other clusters.
  Settings config;                                  ///< Wins over the scenario's.
  std::vector<TableSpec> tables;
  /// Of a real cluster, as pinot.zk.server has it. Such a cluster has no nodes here but `brokers`.
  std::string zookeeper;
  Place zookeeper_place;

  [[nodiscard]] bool is_real() const { return !zookeeper.empty(); }
};

struct LogicalTableSpec {
  struct Member {
    /// With its database. Without a type it stands for each type that some cluster has.
    std::string table;
    /// When absent: true wherever another cluster has the table, or none does.
    std::optional<bool> multi_cluster;
  };

  std::string name;
  std::vector<Member> members;
  Place place;
};

/// A federation and what to do to it: a file as it was read, or one made in memory.
struct Scenario {
  std::string file;  ///< For reports.
  std::uint64_t seed = 0;
  std::optional<TimeOfDay> start_time;
  Policy broker = Policy::cuvee;
  std::set<std::string> violates;
  Place violates_place;
  Settings config;
  NetworkSpec network;
  std::vector<ClusterSpec> clusters;  ///< At least one.
  std::vector<LogicalTableSpec> logical_tables;
  std::vector<Fault> faults;  ///< In force when the brokers start.
  std::vector<Step> steps;
  QueryStep defaults;  ///< For steps that are read later: those above already have them.
  /// For reports: where each key of a `config` was set.
  std::map<std::string, Place> places;
};

[[nodiscard]] Roster roster_of(const Scenario& scenario);
/// A mistake if it has a real cluster.
[[nodiscard]] Read<> check_can_simulate(const Scenario& scenario);
/// The clusters that this one's brokers reach.
[[nodiscard]] std::vector<std::string> remotes_of(const Scenario& scenario,
                                                  const ClusterSpec& cluster);
[[nodiscard]] Result<TableConfig> config_of(const TableSpec& table);
/// "sales_3", for shop.sales_OFFLINE too.
[[nodiscard]] std::string segment_name(std::string_view table, std::size_t number);
/// Makes a dimension fit to be a time column: a LONG counts milliseconds, an INT days, and a STRING
/// is yyyy-MM-dd.
[[nodiscard]] Status make_date_time(Field& field);
/// The declared rows, cut in order into near-equal parts. A table with no rows has none.
[[nodiscard]] std::vector<Batch> segments_of(const TableSpec& table);

}  // namespace cuvee::sim
