#include <algorithm>

#include <fmt/format.h>

#include "broker/base/containers.h"
#include "broker/base/probe.h"
#include "broker/execute/operators.h"
#include "broker/execute/window_functions.h"

namespace cuvee {
namespace {

/// The memory for a row's partition, peers and frame, and its part in the running totals.
constexpr std::size_t window_row_bytes = 6 * sizeof(Column::Range);

/// For each row, the run of rows around it that are equal in all of `keys`.
std::vector<Column::Range> runs_of_equals(std::span<const Column* const> keys, std::size_t rows) {
  std::vector<Column::Range> runs;
  for (std::size_t row = 1; row <= rows; ++row) {
    const auto differs = [row](const Column* key) {
      return compare_rows(*key, row - 1, *key, row) != 0;
    };
    if (row == rows || std::ranges::any_of(keys, differs)) {
      runs.resize(row, {runs.size(), row});
    }
  }
  return runs;
}

struct WindowEvaluator {
  QueryResult<Batch> operator()(std::vector<Batch> inputs, Execution& execution) const {
    Workspace& work = execution.work;
    Batch rows = std::move(inputs[0]);
    const std::size_t count = rows.row_count();
    work.usage.window_rows = std::max(work.usage.window_rows, count);
    if (count > work.limits.window_rows_max) {
      CUVEE_PROBE("window.too_many_rows");
      work.usage.window_limit_reached = true;
      return QueryError{
          ErrorCode::resource_limit_exceeded,
          fmt::format("Cannot process window, reached number of rows limit: {}. Filter "
                      "its input, or raise the option maxRowsInWindow",
                      work.limits.window_rows_max)};
    }
    CUVEE_TRY(execution.checkpoint(bytes_to_sort(rows, count) + count * window_row_bytes));
    if (!keys.empty()) {
      CUVEE_ASSIGN(const std::vector<RowIndex> order, ordering.top(rows, count, execution.stop));
      rows = rows.take(order);
    }
    CUVEE_ASSIGN(const WindowBounds bounds, find_bounds(rows));
    std::size_t bytes = count * window_row_bytes;
    for (const WindowFunction& function : functions) {
      CUVEE_TRY(execution.checkpoint(bytes));
      CUVEE_ASSIGN(Column column, function.evaluate(rows, bounds, execution));
      bytes += column.byte_size();
      rows.add(layout.columns[rows.columns.size()].name, std::move(column));
    }
    return rows;
  }

  [[nodiscard]] QueryResult<WindowBounds> find_bounds(const Batch& rows) const {
    CUVEE_ASSIGN(const ColumnViews views, ColumnViews::of(keys, rows));
    return WindowBounds{
        runs_of_equals(std::span(views.columns).first(partition_keys), rows.row_count()),
        runs_of_equals(views.columns, rows.row_count())};
  }

  Ordering ordering = {};
  std::vector<Evaluator> keys = {};  ///< The partition keys, then the sort keys.
  std::size_t partition_keys = 0;
  std::vector<WindowFunction> functions = {};
  Layout layout = {};
};

}  // namespace

QueryResult<OperatorPtr> make_window(OperatorPtr input, const rel::Window& rule) {
  const Layout& columns = input->layout();
  auto keys = transformed(rule.partition_by, [](const Expression& key) { return SortKey{key}; });
  keys.insert(keys.end(), rule.order_by.begin(), rule.order_by.end());
  WindowEvaluator window{.partition_keys = rule.partition_by.size(), .layout = columns};
  CUVEE_ASSIGN(window.ordering, Ordering::compile(keys, columns, relational_semantics));
  CUVEE_ASSIGN(window.keys,
               compile_all(transformed(keys, &SortKey::expression), columns, relational_semantics));
  std::vector<Expression> calls;
  for (const WindowCall& call : rule.calls) {
    CUVEE_ASSIGN(window.functions.emplace_back(),
                 WindowFunction::compile(call, !rule.order_by.empty(), columns));
    window.layout.add(Expression::identifier(call.column.name), call.column.type);
    calls.push_back(call.column.expression);
  }
  const std::vector<Expression> order = transformed(rule.order_by, to_expression);
  std::string text = fmt::format("WINDOW(partitionBy:[{}], orderBy:[{}], calls:[{}])",
                                 join_expressions(rule.partition_by), join_expressions(order),
                                 join_expressions(calls));
  return make_operator(window.layout, {input}, [text = std::move(text)] { return text; }, window);
}

}  // namespace cuvee
