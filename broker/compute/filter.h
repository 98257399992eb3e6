#pragma once

#include <optional>
#include <vector>

#include "broker/compute/evaluator.h"

namespace cuvee {

/// Compiles a filter as servers take it: AND, OR and NOT over predicates whose right sides are
/// literals. Each literal is printed and then read as the type of the left side (700 if it cannot
/// be). On a multi-value column, any element may match; for NOT_EQUALS and NOT_IN, all must.
/// Anything else is compared with true. The result is a BOOLEAN.
[[nodiscard]] QueryResult<Evaluator> compile_filter(const Expression& filter, const Layout& layout,
                                                    Semantics semantics);

/// The rows for which a filter is true, in order.
[[nodiscard]] QueryResult<std::vector<RowIndex>> matching_rows(const Evaluator& filter,
                                                               const Batch& input);

/// A predicate that compares its first operand with literals, in a form that suits pruning.
struct Comparison {
  enum class Kind : std::uint8_t { in, not_in, range };
  struct Bound {
    Value value;
    bool inclusive = false;
  };

  Kind kind = Kind::in;
  std::vector<Value> values = {};  ///< The list of `in` and `not_in`.
  std::optional<Bound> low = {};
  std::optional<Bound> high = {};
};

/// Whether it is a comparison whose first operand is a plain column.
[[nodiscard]] bool compares_a_column(const Expression& predicate);
/// Reads a predicate whose operator satisfies is_comparison(). `type` is the type of the first
/// operand, and the literals are converted to its element type.
[[nodiscard]] QueryResult<Comparison> read_comparison(const Expression& predicate, Type type,
                                                      DefaultZone zone = {});

}  // namespace cuvee
