#pragma once

#include "sim/check/invariants/answer_case.h"

// No row enters an answer twice, flagged or not. sim/check/search applies these checks to the
// replies of each leaf, and its boundary.h checks where the halves of a hybrid table are cut.
namespace cuvee::sim::check {

/// The segments read of one table. A name appears once for each replica that was read.
using SegmentNames = std::multiset<std::string_view>;

/// A segment that bears on an answer.
struct InputSegment {
  const SourceTable* source = nullptr;
  std::string_view segment;
  const Exchange* reply = nullptr;           ///< Null if no server was asked for it.
  const ScanClaim::Segment* copy = nullptr;  ///< The copy that the reply's server had.
  bool only_hides = false;  ///< The server did not read it, but its primary keys hid other rows.
};

/// How many times a complete answer reads the segment.
[[nodiscard]] inline std::size_t times_due(const SourceTable& source, const SegmentStatus& status) {
  return source.counts_replicas ? status.replicas : 1;
}

/// Whether the table had every segment of `read` at that moment, none of them read too often.
[[nodiscard]] bool holds_all(const SourceTable& source, const TableMoment& moment,
                             const SegmentNames& read);

/// Describes the table's last few states within the window, as evidence for a person.
[[nodiscard]] std::vector<std::string> describe_moments(const SourceTable& source,
                                                        TimeWindow window);

/// Lists the segments of the table that the merged replies were asked for and have read, and
/// appends them to `inputs`. It is a finding if a segment, or a replica where those count, was read
/// twice.
[[nodiscard]] Result<SegmentNames, Finding> gather_segments(const SourceTable& source,
                                                            const Replies& merged,
                                                            std::vector<InputSegment>& inputs);

/// Checks that the segments read were all part of the table at one time, so that none replaces
/// another. A flagged answer need meet no more than this: it may be incomplete and stale.
[[nodiscard]] std::optional<Finding> check_side_by_side(const SourceTable& source,
                                                        const SegmentNames& read, Instant until);

}  // namespace cuvee::sim::check
