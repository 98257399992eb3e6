#pragma once

#include "sim/check/invariants/counted_once.h"
#include "sim/check/record/query_record.h"

// An answer without a flag covers every segment asked for, and its rows are right. The rows are
// compared in sim/check/search, which also applies find_coverages() to the replies of each leaf.
namespace cuvee::sim::check {

/// How the segments that an answer read cover a table, at one moment of its history.
struct Coverage {
  bool exists = false;
  /// The segments that were due but not read, which the broker must have pruned. They point into
  /// the history.
  std::vector<std::string_view> unread;
  bool has_segments = false;
  std::optional<std::int64_t> start_time_ms = {};  ///< The earliest of its segments.
  /// Each segment has rows and a time range, and is due. A broker then knows when the table begins.
  bool has_known_start = true;
  /// For an offline table, the time boundary if it was set by hand.
  std::optional<std::int64_t> boundary_ms;
  std::optional<std::int64_t> end_time_ms;
  bool pushed_hourly = false;

  bool operator==(const Coverage&) const = default;
};

/// Checks that partialResult is true exactly when the response gives a reason.
[[nodiscard]] std::optional<std::string> check_flag(const AnswerCase& answer);

/// Checks that the broker, if it gives no flag, has lately heard from the ZooKeeper of each cluster
/// that the answer speaks for. This holds even for an answer with no rows.
[[nodiscard]] std::optional<std::string> check_contact(const AnswerCase& answer,
                                                       const QueryRecord& query);

/// Finds the distinct states of the table, within the window of an unflagged answer, to which the
/// segments read could belong. States with the fewest unread segments come first. It is a finding
/// if there is none.
[[nodiscard]] Result<std::vector<Coverage>, Finding> find_coverages(const AnswerCase& answer,
                                                                    const SourceTable& source,
                                                                    const SegmentNames& read);

}  // namespace cuvee::sim::check
