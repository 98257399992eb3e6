#pragma once

#include "broker/wire/claims.h"
#include "sim/check/invariants/answer_case.h"

// A broker prunes by the metadata of segments, and the checker verifies that against their rows.
namespace cuvee::sim::check {

/// Whether some row of the segment meets the filter's comparisons of columns with literals. Every
/// other condition is taken to hold, since a broker has no ground to prune by it.
[[nodiscard]] bool may_match(const Expression& filter, const Segment& content);

/// The versions of a segment whose metadata the broker may have had, newest first.
[[nodiscard]] std::vector<const Segment*> versions_known(const AnswerCase& answer,
                                                         const TableHistory& table,
                                                         std::string_view segment);

/// Checks that each pruned segment has a version that the filter cannot match. `intent` is that of
/// the leaf which has pruned them.
[[nodiscard]] std::optional<std::string> check_pruning(const AnswerCase& answer,
                                                       const Intent& intent,
                                                       const Pruning& pruning);

}  // namespace cuvee::sim::check
