#pragma once

#include "broker/execute/operators.h"

namespace cuvee {

/// Computes the result of a single-stage query from what the servers gave. Pinot's broker does not
/// know the type of a CAST, CASE, COALESCE or NULLIF that it computes itself: such a column is an
/// OBJECT of JSON text, and arithmetic on one gives a DOUBLE. It moves from `outputs`.
[[nodiscard]] QueryResult<OperatorPtr> project_result(const OperatorPtr& input,
                                                      std::span<Definition> outputs,
                                                      Semantics semantics);

}  // namespace cuvee
