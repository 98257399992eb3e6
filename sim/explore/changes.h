#pragma once

#include <string>
#include <vector>

#include "broker/helix/logical_table.h"
#include "sim/explore/stage.h"

namespace cuvee::sim {

enum class ChangeKind {
  load,
  refresh,
  replace,
  abandon_replace,
  drift,
  delete_segment,
  rebalance,
  disable,  ///< Or enable.
  disable_server,
  drop,  ///< Or make a dropped table again.
  add_table,
  redefine,  ///< A logical table.
  plant,
};

inline constexpr int change_kind_count = static_cast<int>(ChangeKind::plant) + 1;

/// The steps of one change to that table, or to a logical table of its cluster, in order. None if
/// the kind does not suit it. The stage takes note, and may gain a table.
[[nodiscard]] std::vector<Step::Action> draw_change(ChangeKind kind, std::size_t table,
                                                    Stage& stage, Dice& dice);

/// As that cluster's controller would take it. There must be a member.
[[nodiscard]] LogicalTableConfig draw_logical_config(const std::string& name,
                                                     const std::vector<std::string>& members,
                                                     const std::string& cluster, const Stage& stage,
                                                     Dice& dice);

}  // namespace cuvee::sim
