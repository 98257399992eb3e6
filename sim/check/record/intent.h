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
  /// Of a multi-stage query: its tables without their database, once for each time that it reads
  /// one.
  std::vector<std::string> tables;
  bool asks_remotes = false;
  bool null_handling = false;
  bool drops_rows = false;
  /// It has a filter or a limit of zero, so a broker may know the answer without asking.
  bool may_need_no_server = false;
  std::optional<Duration> timeout;
  std::optional<std::string> client_id;

  std::set<std::string> called_clusters;  ///< The shards of all its calls.
  /// Under optimize_skip_unused_shards, by the names of the calls that have one. Empty for a name
  /// that has several.
  std::map<std::string, std::string> sharding_keys;
  /// It calls clusterAllReplicas, or this is one shard of such a call.
  bool counts_replicas = false;
  std::string shard;  ///< If set, `table` is a physical table of that cluster.

  /// That of one leaf of this query, which may be spared its servers by what the others give.
  [[nodiscard]] Intent on_table(std::string name) const;
  /// With the database, as ZooKeeper would have it. Of a call, the table that it names.
  [[nodiscard]] std::string full_table() const;
};

[[nodiscard]] Intent read_intent(const Question& question, const BrokerFacts& broker);

}  // namespace cuvee::sim::check
