#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "broker/base/policy.h"
#include "broker/data/schema.h"
#include "broker/helix/table_config.h"
#include "sim/faults/injector.h"
#include "sim/format/step.h"

namespace cuvee::sim {

struct TableSpec {
  std::string name;  ///< The name includes the database and the type.
  Schema schema;     ///< The schema has the table's name, without the type.
  Json schema_json;  ///< The schema as written, with settings that a Schema does not keep, or null.
  /// The table's config in Pinot's JSON, or null for a minimal one. It agrees with the members
  /// below.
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
  Settings config;                                  ///< These settings override the scenario's.
  std::vector<TableSpec> tables;
  /// The ZooKeeper address of a real cluster, as in pinot.zk.server. Of such a cluster's nodes,
  /// only `brokers` run here.
  std::string zookeeper;
  Place zookeeper_place;

  [[nodiscard]] bool is_real() const { return !zookeeper.empty(); }
};

struct LogicalTableSpec {
  struct Member {
    /// The name includes the database. Without a type it stands for each type that some cluster
    /// has.
    std::string table;
    /// When absent: true wherever another cluster has the table, or none does.
    std::optional<bool> multi_cluster;
  };

  std::string name;
  std::vector<Member> members;
  Place place;
};

/// A federation and the steps to run on it, as plain data. The reader makes one from a file, and
/// the generators make one in memory. Federation builds its nodes, Runner performs its steps, and
/// write_scenario() turns it back into a file.
struct Scenario {
  std::string file;  ///< The path that reports show.
  std::uint64_t seed = 0;
  std::optional<TimeOfDay> start_time;
  Policy broker = Policy::cuvee;
  std::set<std::string> violates;
  Place violates_place;
  Settings config;
  NetworkSpec network;
  std::vector<ClusterSpec> clusters;  ///< There is at least one.
  std::vector<LogicalTableSpec> logical_tables;
  std::vector<Fault> faults;  ///< These are in force when the brokers start.
  std::vector<Step> steps;
  /// The defaults for steps that are read later. They are already applied to `steps`.
  QueryStep defaults;
  /// Where each key of a `config` was set, for reports.
  std::map<std::string, Place> places;
};

[[nodiscard]] Roster roster_of(const Scenario& scenario);
/// Fails if the scenario has a real cluster.
[[nodiscard]] Read<> check_can_simulate(const Scenario& scenario);
/// The other clusters that the brokers of `cluster` reach.
[[nodiscard]] std::vector<std::string> remotes_of(const Scenario& scenario,
                                                  const ClusterSpec& cluster);
[[nodiscard]] Result<TableConfig> config_of(const TableSpec& table);
/// Gives a name such as "sales_3", without the table's database and type.
[[nodiscard]] std::string segment_name(std::string_view table, std::size_t number);
/// Makes a dimension fit to be a time column: a LONG counts milliseconds, an INT days, and a STRING
/// is yyyy-MM-dd.
[[nodiscard]] Status make_date_time(Field& field);
/// The declared rows, cut in order into near-equal parts. A table with no rows has none.
[[nodiscard]] std::vector<Batch> segments_of(const TableSpec& table);

}  // namespace cuvee::sim
