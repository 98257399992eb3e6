#pragma once

#include <span>
#include <vector>

#include "sim/check/invariants/answer_case.h"
#include "sim/check/record/query_record.h"

namespace cuvee::sim::check {

/// One reading of a table by a query, as its broker has claimed it and the wire bears it out.
struct Reading {
  Intent intent;  ///< That of a query on this table alone.
  Replies merged = {};
  std::span<const Pruning> prunings = {};
  std::span<const std::string> spared_shards = {};
  /// The reading may leave out any segment, and only a model can tell whether that one matters.
  /// This holds for a table that the plan has no leaf for, and for a shard that is spared.
  bool may_read_nothing = false;

  /// How often it has pruned the segment, which is once for each replica if those count.
  [[nodiscard]] std::size_t times_pruned(std::string_view cluster, std::string_view table,
                                         std::string_view segment) const;
  /// Whether it has pruned the segment by a filter that no row of `content` can match.
  [[nodiscard]] bool rules_out(std::string_view cluster, std::string_view table,
                               std::string_view segment, const Segment& content) const;
};

/// Verifies what the broker has claimed of a query, and gives a reading for each leaf and for each
/// table that has no leaf. Each merged reply must have arrived with a result, the response's
/// counters must be their sums, and no pruned segment may hold a row that its filter could match.
/// The readings point into `claims`.
[[nodiscard]] Result<std::vector<Reading>, Finding> verify_claims(const AnswerCase& answer,
                                                                  const QueryClaims& claims);

}  // namespace cuvee::sim::check
