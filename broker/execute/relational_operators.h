#pragma once

#include <span>
#include <vector>

#include "broker/execute/operators.h"

// The operators of multi-stage plans. Their layouts are plain columns with unique names.

namespace cuvee {

/// Computes `columns`, under their names. Requires at least one column.
[[nodiscard]] QueryResult<OperatorPtr> make_select(OperatorPtr input,
                                                   std::span<const Definition> columns);
[[nodiscard]] OperatorPtr make_values(std::span<const Definition> columns, Batch rows);
/// Runs `input` once, however many operators read it. No other such operator of the plan has this
/// `slot`.
[[nodiscard]] OperatorPtr make_shared_operator(const OperatorPtr& input, std::size_t slot);
/// Requires inputs that all have the same layout.
[[nodiscard]] OperatorPtr make_set_operation(const std::vector<OperatorPtr>& inputs,
                                             ast::Query::Kind operation, bool keeps_duplicates);

/// Gives the `needed` columns of its inputs, or one column if none is needed. With `rows_wanted`,
/// it may end once it has that many rows.
[[nodiscard]] QueryResult<OperatorPtr> make_join(OperatorPtr left, OperatorPtr right,
                                                 const rel::Join& rule, const ColumnNames& needed,
                                                 std::optional<std::size_t> rows_wanted);
/// Adds a column for each call. Rows come out by partition, each in the window's order.
[[nodiscard]] QueryResult<OperatorPtr> make_window(OperatorPtr input, const rel::Window& rule);

}  // namespace cuvee
