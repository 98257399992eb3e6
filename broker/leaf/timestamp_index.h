#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "broker/bind/single_stage/binder.h"
#include "broker/helix/table_config.h"

// A timestamp index on `ts` gives a single-stage query the TIMESTAMP column `$ts$DAY`, and makes
// `dateTrunc('DAY', ts)` stand for it. Servers are asked to compute it from `ts`, since a segment
// that was built before the index lacks the column until it is reloaded.

namespace cuvee {

/// The schema with the columns that those configs' indexes add. Nothing if they add none.
[[nodiscard]] std::optional<Schema> with_timestamp_indexes(
    const Schema& schema, std::span<const TableConfig* const> configs);

/// Adds each indexed dateTrunc to the query's source, as a column of type TIMESTAMP, and the column
/// from which each index column is computed. `schema` is one that with_timestamp_indexes gave.
void use_timestamp_indexes(BoundQuery& query, const Schema& schema);

/// The dateTrunc for which a column of such a source stands. Nothing for any other column.
[[nodiscard]] std::optional<Expression> indexed_truncation(const Expression& column,
                                                           const Layout& source);

}  // namespace cuvee
