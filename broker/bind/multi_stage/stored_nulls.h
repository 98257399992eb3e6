#pragma once

#include "broker/bind/multi_stage/typing.h"

// Without null handling a table's null reads as its column's default, and yet IS NULL finds it.
// Rows do not carry that fact, so it becomes a BOOLEAN column of its own, which the nodes between
// the table and the test pass on. The answer is then the same wherever the test is evaluated.

namespace cuvee {

/// Marks a call that the query wrote, if its function tells nulls from values.
[[nodiscard]] Term seeing_stored_nulls(Term call);

/// The expression without such marks, which the library cannot compile. Its type is the same.
[[nodiscard]] Expression without_stored_null_marks(Expression expression);

/// Makes columns of `outer` of the marked conditions in `subquery` that read nothing else. A
/// correlated subquery is given the outer rows' values, which do not tell a null from a default.
void hoist_outer_null_tests(Relation& outer, Relation& subquery, ColumnNamer& names);

/// Replaces every marked call, and adds the columns that the replacements read. In a scan, such a
/// column is defined as IS_NULL of the table's column.
void resolve_stored_nulls(Relation& relation, ColumnNamer& names);

}  // namespace cuvee
