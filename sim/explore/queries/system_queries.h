#pragma once

#include <string>

#include "sim/explore/queries/query_book.h"
#include "sim/explore/scenarios/shadow_state.h"

namespace cuvee::sim {

/// Draws a query on a system table at that broker, with its model. The table is named plainly, or
/// read through cluster() or clusterAllReplicas().
[[nodiscard]] QueryStep draw_system_query_step(const std::string& broker, const ShadowState& shadow,
                                               QueryBook& book, Dice& dice);

}  // namespace cuvee::sim
