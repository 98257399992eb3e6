#pragma once

#include "sim/check/causes/explanation.h"

namespace cuvee::sim::check {

/// Explains a 429: the broker was running as many queries as it may, or had admitted its share of a
/// rate that applies to the query.
[[nodiscard]] Explanation explain_throttling(const Circumstances& run, const QueryError& error);

}  // namespace cuvee::sim::check
