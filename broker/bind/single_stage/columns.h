#pragma once

#include <string>

#include "broker/compute/evaluator.h"
#include "broker/data/schema.h"
#include "broker/wire/request.h"

namespace cuvee {

/// Pinot's name for a selected expression that has no alias. `reads_table` is false in a query of
/// literals alone, where only strings are quoted.
[[nodiscard]] std::string default_column_name(const Expression& selected, bool reads_table);

// A timestamp index on `ts` gives a single-stage query the TIMESTAMP column `$ts$DAY`, and makes
// `dateTrunc('DAY', ts)` stand for it. Servers are asked to compute it from `ts`, since a segment
// that was built before the index lacks the column until it is reloaded.

[[nodiscard]] std::string index_column_name(std::string_view column, std::string_view granularity);

/// Adds to `source` each indexed dateTrunc of the expression, as a column of type TIMESTAMP, and
/// the column from which each index column is computed. `schema` has the index columns.
void add_indexed_columns(const Expression& expression, const Schema& schema, Layout& source);

/// The dateTrunc for which a column of such a source stands. Nothing for any other column.
[[nodiscard]] std::optional<Expression> indexed_truncation(const Expression& column,
                                                           const Layout& source);

}  // namespace cuvee
