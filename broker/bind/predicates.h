#pragma once

#include "broker/compute/evaluator.h"

namespace cuvee {

/// Rewrites a condition over `layout` into a filter as servers take it, which keeps the same rows:
/// literals stand on the right and fit the type on the left, and parts that are always true or
/// always false are gone. The result is a BOOLEAN literal if all of it is. Rewriting twice is
/// harmless.
[[nodiscard]] QueryResult<Expression> to_filter(const Expression& condition, const Layout& layout,
                                                Semantics semantics);

/// Swaps the sides of a comparison, so that `1 < a` becomes `a > 1`. Requires a comparison of two
/// operands.
[[nodiscard]] Expression mirrored(Expression comparison);

[[nodiscard]] bool is_boolean_literal(const Expression& expression, bool value);

}  // namespace cuvee
