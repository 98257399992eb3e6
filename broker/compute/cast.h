#pragma once

#include "broker/compute/evaluator.h"

namespace cuvee {

/// Whether every value of type `from` is also a value of type `to`. A type widens to itself.
[[nodiscard]] bool widens_to(Type from, Type to);

/// Rounds toward zero as Java's cast does: the result saturates, and NaN becomes 0.
[[nodiscard]] std::int64_t truncate_to_long(double value);

/// Converts as CAST does. `to` is an array type exactly when the column's is. Fails with 200 for a
/// value that has no such form. `zone` is for casts between text and TIMESTAMP.
[[nodiscard]] QueryResult<Column> cast_column(const Column& column, Type to, DefaultZone zone = {});
/// An evaluator that applies cast_column to whatever `operand` gives.
[[nodiscard]] Evaluator cast_to(Evaluator operand, Type to, DefaultZone zone = {});

}  // namespace cuvee
