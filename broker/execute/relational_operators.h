#pragma once

#include <span>
#include <vector>

#include "broker/execute/operators.h"

// The steps of multi-stage plans. Their layouts are plain columns with unique names.

namespace cuvee {

/// Gives `columns`, under their names. Requires at least one.
[[nodiscard]] QueryResult<OperatorPtr> make_select(OperatorPtr input,
                                                   std::span<const Definition> columns);
[[nodiscard]] OperatorPtr make_values(std::span<const Definition> columns, Batch rows);
/// Runs `input` once, however many steps read it. No other such step of the plan has this `slot`.
[[nodiscard]] OperatorPtr make_shared_step(const OperatorPtr& input, std::size_t slot);
/// The inputs have the same layout.
[[nodiscard]] OperatorPtr make_set_operation(const std::vector<OperatorPtr>& inputs,
                                             ast::Query::Kind operation, bool keeps_duplicates);

/// Gives those of its columns that are `needed`, or else one. With `rows_wanted`, it may end once
/// it has that many rows.
[[nodiscard]] QueryResult<OperatorPtr> make_join(OperatorPtr left, OperatorPtr right,
                                                 const rel::Join& rule, const ColumnNames& needed,
                                                 std::optional<std::size_t> rows_wanted);
/// Adds a column for each call. Rows come out by partition, each in the window's order.
[[nodiscard]] QueryResult<OperatorPtr> make_window(OperatorPtr input, const rel::Window& rule);

}  // namespace cuvee
