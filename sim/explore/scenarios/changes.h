#pragma once

#include <string>
#include <vector>

#include "broker/helix/logical_table.h"
#include "sim/explore/scenarios/shadow_state.h"

namespace cuvee::sim {

enum class ChangeKind {
  load,
  refresh,
  replace,
  abandon_replace,
  drift,
  delete_segment,
  rebalance,
  disable,  ///< Disables a table, or enables a disabled one.
  disable_server,
  drop,  ///< Drops a table, or makes a dropped one again.
  add_table,
  redefine,  ///< Changes the members of a logical table.
  plant,
};

inline constexpr int change_kind_count = static_cast<int>(ChangeKind::plant) + 1;

/// Draws the steps of one change to that table, or to a logical table of its cluster. Gives none if
/// the kind does not suit the table. The shadow state is updated, and may gain a table.
[[nodiscard]] std::vector<Step::Action> draw_change(ChangeKind kind, std::size_t table,
                                                    ShadowState& shadow, Dice& dice);

/// Draws a logical table's config that the cluster's controller would take. There must be a member.
[[nodiscard]] LogicalTableConfig draw_logical_config(const std::string& name,
                                                     const std::vector<std::string>& members,
                                                     const std::string& cluster,
                                                     const ShadowState& shadow, Dice& dice);

}  // namespace cuvee::sim
