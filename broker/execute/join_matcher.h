#pragma once

#include <optional>
#include <span>
#include <vector>

#include "broker/compute/evaluator.h"
#include "broker/execute/workspace.h"

namespace cuvee {

/// The matching rows of two inputs, in the order of the left rows.
struct RowPairs {
  std::vector<RowIndex> left;
  std::vector<RowIndex> right;
};

/// A join's conditions, compiled: equalities across the inputs are looked up in a hash table,
/// conditions on one input filter that input first, and the rest are tested on each candidate pair.
class JoinMatcher {
 public:
  [[nodiscard]] static QueryResult<JoinMatcher> compile(std::span<const Expression> conditions,
                                                        const Layout& left, const Layout& right);

  /// Finds at most `row_matches_max` matches for each left row, and stops soon after it has
  /// `pairs_max` pairs.
  [[nodiscard]] QueryResult<RowPairs> match(const Batch& left, const Batch& right,
                                            std::size_t row_matches_max, std::size_t pairs_max,
                                            const Execution& execution) const;

  /// Whether every pair of rows is a candidate.
  [[nodiscard]] bool tries_all_pairs() const {
    return left_.keys.empty() && left_.filters.empty() && right_.filters.empty();
  }
  [[nodiscard]] bool tests_pairs() const { return rest_.has_value(); }

  /// Adds an inequality, left against right, for match_closest().
  [[nodiscard]] QueryStatus compile_as_of(const Expression& inequality, const Layout& left,
                                          const Layout& right);
  /// For each left row, the nearest right row that meets the inequality and the equalities.
  [[nodiscard]] QueryResult<RowPairs> match_closest(const Batch& left, const Batch& right,
                                                    const Execution& execution) const;

 private:
  struct Side {
    std::vector<Evaluator> keys;
    std::vector<Evaluator> filters;
    std::vector<std::size_t> tested_columns;  ///< The columns that `rest_` reads.
    std::optional<Evaluator> as_of;
  };
  struct Buckets;

  [[nodiscard]] QueryResult<bool> add_key(const Expression& condition, const Layout& left,
                                          const Layout& right);
  [[nodiscard]] QueryResult<Buckets> fill_buckets(const Batch& left, const Batch& right,
                                                  const Execution& execution) const;
  [[nodiscard]] QueryResult<std::vector<RowIndex>> test_pairs(const Batch& left, const Batch& right,
                                                              const RowPairs& candidates) const;

  Side left_;
  Side right_;
  std::vector<bool> nulls_match_;  ///< For each key.
  std::optional<Evaluator> rest_;
  bool looks_below_ = false;
  bool takes_equal_ = false;
};

}  // namespace cuvee
