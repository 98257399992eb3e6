#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/check/record/facts.h"

namespace cuvee::sim::check {

/// What a query asks for, as far as the invariants care.
struct Intent {
  enum class Shape {
    one_table,
    plan,      ///< EXPLAIN of a query on one table.
    no_table,  ///< Literals alone.
    stages,    ///< A multi-stage query on any number of tables.
    other,     ///< System tables, and what a dialect refuses.
  };

  Shape shape = Shape::other;
  std::string database;  ///< "default" if nothing names one.
  std::string table;     ///< As written, without the database; or a ShardCall's name.
  /// The tables of a multi-stage query, without their database. A table appears once for each time
  /// that the query reads it.
  std::vector<std::string> tables;
  bool asks_remotes = false;
  bool null_handling = false;
  bool drops_rows = false;
  bool skips_upsert = false;
  /// The query has a filter or a limit of zero, so a broker may know the answer without asking.
  bool may_need_no_server = false;
  std::optional<Duration> timeout;
  std::optional<std::string> client_id;
  std::map<std::string, std::string> options = {};  ///< All of its options, by name in lower case.

  std::set<std::string> called_clusters;  ///< The shards of all its calls.
  /// Under optimize_skip_unused_shards, the sharding key of each call that has one, by the call's
  /// name. The key is empty if calls of one name have several.
  std::map<std::string, std::string> sharding_keys;
  /// The query calls clusterAllReplicas, or this intent is one shard of such a call.
  bool counts_replicas = false;
  std::string shard;  ///< If set, `table` is a physical table of that cluster.

  /// Gives "" for an option that is not set.
  [[nodiscard]] std::string option(std::string_view name) const;
  [[nodiscard]] bool is_true(std::string_view option_name) const;
  /// For an option of ClickHouse's, which may also be 1.
  [[nodiscard]] bool is_on(std::string_view option_name) const {
    return option(option_name) == "1" || is_true(option_name);
  }
  /// The intent of one leaf of this query. A leaf may need no server, given what the others return.
  [[nodiscard]] Intent on_table(std::string name) const;
  /// The table's name with its database, as ZooKeeper would have it. For a call, the table that the
  /// call names.
  [[nodiscard]] std::string full_table() const;
};

/// The options of a query, wherever it sets them, by their names in lower case.
[[nodiscard]] std::map<std::string, std::string> read_options(const ClientQuery& question);

[[nodiscard]] Intent read_intent(const ClientQuery& question, const BrokerFacts& broker);

}  // namespace cuvee::sim::check
