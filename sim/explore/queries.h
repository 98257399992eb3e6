#pragma once

#include "sim/explore/pools.h"
#include "sim/explore/query_tree.h"

namespace cuvee::sim {

/// A selection, a DISTINCT, an aggregation or a GROUP BY over those columns. Its table, prefix and
/// suffix are left for the caller.
[[nodiscard]] QueryTree draw_query(const Pools& columns, bool null_handling, Dice& dice);

}  // namespace cuvee::sim
