#pragma once

#include "broker/compute/evaluator.h"

namespace cuvee {

/// A selected expression of a single-stage query, over what the servers gave. Pinot's broker does
/// not know the type of a CAST, CASE, COALESCE or NULLIF that it computes itself: such a column is
/// an OBJECT of JSON text, and arithmetic on one gives a DOUBLE.
[[nodiscard]] QueryResult<Evaluator> compile_result(const Expression& selected,
                                                    const Layout& layout, Semantics semantics);

}  // namespace cuvee
