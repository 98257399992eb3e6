#pragma once

#include "broker/wire/request.h"

// Pinot's servers get some NOTs wrong, and do not say so. Each function here rewrites a filter, as
// to_filter gives it, into one that means the same and that they get right.

namespace cuvee {

/// With null handling, servers let a column's null rows through a NOT if no row of the segment
/// meets the condition under it. So that condition is made to hold for those rows.
[[nodiscard]] Expression keep_nulls_from_negations(Expression filter, bool is_negated = false);

/// Where a query's filter comes down to one NOT in a segment, an aggregate with a FILTER of its own
/// sees rows that the NOT drops. An OR of that NOT with itself is read correctly.
[[nodiscard]] Expression repeat_negations(Expression filter);

}  // namespace cuvee
