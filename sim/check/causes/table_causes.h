#pragma once

#include "sim/check/causes/explanation.h"

// The causes of errors that blame the state of a cluster, a table or a segment. Each must have held
// at some moment that the broker may have acted on.
namespace cuvee::sim::check {

/// Explains a 510: the query depends on that cluster, and its ZooKeeper has been out of reach.
[[nodiscard]] Explanation explain_lost_cluster(const Circumstances& run, const QueryError& error);
/// Explains a 190.
[[nodiscard]] Explanation explain_missing_table(const Circumstances& run, const QueryError& error);
/// Explains a 191.
[[nodiscard]] Explanation explain_disabled_table(const Circumstances& run, const QueryError& error);
/// Explains a 410.
[[nodiscard]] Explanation explain_unroutable_table(const Circumstances& run,
                                                   const QueryError& error);
/// Explains a 305, or the 235 that a multi-stage query has in its place.
[[nodiscard]] Explanation explain_lost_segments(const Circumstances& run, const QueryError& error);
/// Finds a record written by hand, of a table that the error may mean. It excuses any error.
[[nodiscard]] std::optional<Cause> find_planted_record(const Circumstances& run,
                                                       const QueryError& error);
/// Whether the broker must have known the name as that of a logical table.
[[nodiscard]] bool is_surely_logical(const Circumstances& run, const Intent& intent);

}  // namespace cuvee::sim::check
