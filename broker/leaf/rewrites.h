#pragma once

#include <optional>
#include <span>

#include "broker/data/schema.h"
#include "broker/helix/table_config.h"
#include "broker/leaf/leaf.h"
#include "broker/sql/ast.h"
#include "broker/wire/request.h"

// The changes that are made to what a leaf reads and asks, before it goes to a server.

namespace cuvee {

/// The leaf for a member whose expressionOverrideMap the query's other members do not share, as
/// when only the offline half of a table has a derived column. Its replies must merge with theirs,
/// so an override that changes a type or an aggregate fails with 700.
[[nodiscard]] QueryResult<Leaf> override_for_member(Leaf leaf, const Member& member,
                                                    std::span<const ast::Override> overrides);

/// The schema with the columns that the configs' timestamp indexes add, or nothing if they add
/// none.
[[nodiscard]] std::optional<Schema> with_timestamp_indexes(
    const Schema& schema, std::span<const TableConfig* const> configs);

// Pinot's servers get some NOTs wrong, and do not say so. Each function below rewrites a filter, as
// to_filter gives it, into one that means the same and that they get right.

/// With null handling, servers let a column's null rows through a NOT if no row of the segment
/// meets the condition under it. So that condition is made to hold for those rows.
[[nodiscard]] Expression keep_nulls_from_negations(Expression filter, bool is_negated = false);

/// Where a query's filter comes down to one NOT in a segment, an aggregate with a FILTER of its own
/// sees rows that the NOT drops. An OR of that NOT with itself is read correctly.
[[nodiscard]] Expression repeat_negations(Expression filter);

}  // namespace cuvee
