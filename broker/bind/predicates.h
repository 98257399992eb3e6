#pragma once

#include <variant>

#include "broker/compute/evaluator.h"
#include "broker/wire/request.h"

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

/// Servers read a literal as the type that it is compared with, so `< 5.1` on an INT must go as
/// `< 6`. Gives the comparison to send, or its outcome if that is the same for every value.
/// `type` is the type of the left side, and the other operands are literals other than NULL.
[[nodiscard]] std::variant<Expression, bool> fit_to_integers(Expression comparison, Type type);

}  // namespace cuvee
