#pragma once

#include <span>
#include <vector>

#include "broker/compute/evaluator.h"
#include "broker/compute/stop.h"

namespace cuvee {

struct SortKey {
  Expression expression;
  bool descending = false;
  bool nulls_last = true;
};

/// Unwraps asc(e) or desc(e), perhaps inside nullsfirst() or nullslast(). Nulls are largest unless
/// it says otherwise.
[[nodiscard]] SortKey to_sort_key(const Expression& order_by);
/// The reverse of to_sort_key.
[[nodiscard]] Expression to_expression(const SortKey& key);

/// The memory that a sort holds for each row that it keeps.
inline constexpr std::size_t sort_bytes_a_row = 32;

/// ORDER BY, compiled.
class Ordering {
 public:
  /// Fails with 700 for a multi-value key.
  [[nodiscard]] static QueryResult<Ordering> compile(std::span<const SortKey> keys,
                                                     const Layout& layout, Semantics semantics);

  /// The first `count` rows of `input` in this order, for Batch::take. Ties keep the input's order.
  [[nodiscard]] QueryResult<std::vector<RowIndex>> top(const Batch& input, std::size_t count,
                                                       const StopFlag& stop) const;

 private:
  std::vector<SortKey> keys_;
  std::vector<Evaluator> evaluators_;
};

}  // namespace cuvee
