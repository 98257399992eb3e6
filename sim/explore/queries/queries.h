#pragma once

#include "sim/explore/queries/terms.h"

namespace cuvee::sim {

/// Draws a selection, a DISTINCT, an aggregation or a GROUP BY over the columns. The caller fills
/// in the table, the prefix and the suffix.
[[nodiscard]] QueryTree draw_query(const Pools& columns, SqlMode mode, Dice& dice);

}  // namespace cuvee::sim
