#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "sim/explore/pools.h"
#include "sim/format/scenario.h"

namespace cuvee::sim {

/// The generator's own picture of the federation, which it updates as it writes steps, so that
/// later steps name tables and segments that exist. Faults make steps fail, so the picture may be
/// wrong. That gives odd steps, which are welcome, and the checker does not rely on it.
struct ShadowState {
  struct Table {
    std::string cluster;
    std::string name;  ///< With its database and type.
    Pools pools;
    Json config;
    std::vector<std::string> segments = {};
    std::set<std::string> used_names = {};
    bool is_dropped = false;
    Pools sources = {};  ///< The fields that its rows have only for ingestion to read.

    [[nodiscard]] bool has_keys() const { return std::ranges::any_of(pools, &ColumnPool::is_key); }
  };

  /// A logical table, which every cluster is taken to have.
  struct Logical {
    std::string name;
    std::vector<std::string> members;  ///< With their types.
    Pools pools;
  };

  Scenario scenario;
  Roster roster;
  std::vector<Table> tables;
  std::vector<Logical> logical_tables;
  bool is_generated = false;  ///< The federation is not from a user's file.
  bool has_column_based_nulls = false;

  [[nodiscard]] const ClusterSpec& cluster(const std::string& name) const;
  /// The nodes of that role, in one cluster or in all.
  [[nodiscard]] std::vector<std::string> nodes(Role role, const std::string& cluster = {}) const;
  [[nodiscard]] std::vector<std::string> clusters_with_servers() const;
};

/// Whether that member stands for the table, whose name has its type.
[[nodiscard]] bool stands_for(const LogicalTableSpec::Member& member, const std::string& table);

/// Draws a federation of one to four clusters. Some are hybrid, in a database or short of a member,
/// and some have primary keys, or tables of one name, or columns of different types.
[[nodiscard]] ShadowState draw_federation(Dice& dice);
/// Takes the federation of `base`, with the steps that make its tables and no others.
[[nodiscard]] ShadowState shadow_of(const Scenario& base);

}  // namespace cuvee::sim
