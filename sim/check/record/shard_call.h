#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sim/check/record/facts.h"
#include "sim/check/record/tokens.h"

namespace cuvee::sim::check {

/// A call of cluster() or clusterAllReplicas().
struct ShardCall {
  bool all_replicas = false;
  std::string list;
  std::string table;
  std::string key = {};  ///< The sharding key in SQLite's SQL. It is no part of name().

  /// Reads a call from tokens that begin with the function's name. Gives nothing for another
  /// function, an unknown list, or no table. The table keeps its database.
  [[nodiscard]] static std::optional<ShardCall> read(std::span<const SqlToken> tokens,
                                                     const BrokerFacts& broker);
  /// Reverses name(), and gives nothing for a plain table's name. The table loses its database.
  [[nodiscard]] static std::optional<ShardCall> from_name(std::string_view name);
  /// What the checker and a model call it: "cluster(world, orders)".
  [[nodiscard]] std::string name() const;
};

}  // namespace cuvee::sim::check
