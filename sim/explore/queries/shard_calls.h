#pragma once

#include <optional>
#include <string>

#include "sim/check/record/facts.h"
#include "sim/explore/queries/query_tree.h"
#include "sim/explore/scenarios/shadow_state.h"

// Generated calls of cluster() and clusterAllReplicas().

namespace cuvee::sim {

struct DrawnCall {
  std::string table;  ///< With its database.
  Pools pools;
  std::string opening;  ///< The SQL before the table's name.
  std::string key_sql;  ///< Empty for none.
  std::string model_table;
  std::optional<ColumnPool> key = {};  ///< The column in its sharding key.

  /// The whole call, given how the query spells the table.
  [[nodiscard]] std::string around(const std::string& spelling) const;
  /// Adds the query options that bear on the call.
  void draw_options(Settings& options, Dice& dice) const;
  /// Most often, makes the query's filter pin the key.
  void pin_key(QueryTree& query, Dice& dice) const;
};

/// The names of the lists and the macros that a broker of that cluster has, for reading a call.
[[nodiscard]] BrokerFacts shard_names_at(const std::string& cluster, const ShadowState& shadow);

/// Gives the first cluster's brokers some lists of shards, in some federations.
void draw_shard_lists(ShadowState& shadow, Dice& dice);
/// Takes a cluster out of every list, for the shrinker.
void forget_shard(Scenario& scenario, const std::string& cluster);

/// May draw a call for a broker of that cluster: often if its config has lists, and seldom
/// otherwise.
[[nodiscard]] std::optional<DrawnCall> maybe_draw_call(const std::string& cluster,
                                                       const ShadowState& shadow, Dice& dice);

}  // namespace cuvee::sim
