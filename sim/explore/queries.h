#pragma once

#include "sim/explore/terms.h"

namespace cuvee::sim {

/// A selection, a DISTINCT, an aggregation or a GROUP BY over those columns. Its table, prefix and
/// suffix are left for the caller.
[[nodiscard]] QueryTree draw_query(const Pools& columns, SqlMode mode, Dice& dice);

}  // namespace cuvee::sim
