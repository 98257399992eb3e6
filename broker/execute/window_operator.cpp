#include <algorithm>

#include <fmt/format.h>

#include "broker/base/probe.h"
#include "broker/execute/relational_operators.h"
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

struct WindowShape {
  std::string description;
  Ordering ordering = {};
  std::vector<Evaluator> keys = {};  ///< The partition keys, then the sort keys.
  std::size_t partition_keys = 0;
  std::vector<WindowFunction> functions = {};
};

class WindowOperator final : public Operator {
 public:
  WindowOperator(Layout layout, OperatorPtr input, WindowShape shape)
      : Operator(std::move(layout), {std::move(input)}), shape_(std::move(shape)) {}

  [[nodiscard]] std::string describe() const override { return shape_.description; }

 private:
  QueryResult<Batch> apply(std::vector<Batch> inputs, Execution& execution) const override {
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
    if (!shape_.keys.empty()) {
      CUVEE_ASSIGN(const std::vector<RowIndex> order,
                   shape_.ordering.top(rows, count, execution.stop));
      rows = rows.take(order);
    }
    CUVEE_ASSIGN(const WindowBounds bounds, find_bounds(rows));
    std::size_t bytes = count * window_row_bytes;
    for (const WindowFunction& function : shape_.functions) {
      CUVEE_TRY(execution.checkpoint(bytes));
      CUVEE_ASSIGN(Column column, function.evaluate(rows, bounds, execution));
      bytes += column.byte_size();
      rows.add(layout().columns[rows.columns.size()].name, std::move(column));
    }
    return rows;
  }

  [[nodiscard]] QueryResult<WindowBounds> find_bounds(const Batch& rows) const {
    CUVEE_ASSIGN(const ColumnViews keys, ColumnViews::of(shape_.keys, rows));
    return WindowBounds{
        runs_of_equals(std::span(keys.columns).first(shape_.partition_keys), rows.row_count()),
        runs_of_equals(keys.columns, rows.row_count())};
  }

  WindowShape shape_;
};

}  // namespace

QueryResult<OperatorPtr> make_window(OperatorPtr input, const rel::Window& rule) {
  const Layout& columns = input->layout();
  std::vector<SortKey> keys;
  keys.reserve(rule.partition_by.size() + rule.order_by.size());
  for (const Expression& key : rule.partition_by) {
    keys.push_back({key});
  }
  keys.insert(keys.end(), rule.order_by.begin(), rule.order_by.end());
  WindowShape shape{.description = {}, .partition_keys = rule.partition_by.size()};
  CUVEE_ASSIGN(shape.ordering, Ordering::compile(keys, columns, relational_semantics));
  for (const SortKey& key : keys) {
    CUVEE_ASSIGN(Evaluator evaluator,
                 Evaluator::compile(key.expression, columns, relational_semantics));
    shape.keys.push_back(std::move(evaluator));
  }
  Layout layout = columns;
  std::vector<Expression> calls;
  for (const WindowCall& call : rule.calls) {
    CUVEE_ASSIGN(shape.functions.emplace_back(),
                 WindowFunction::compile(call, !rule.order_by.empty(), columns));
    layout.add(Expression::identifier(call.column.name), call.column.type);
    calls.push_back(call.column.expression);
  }
  std::vector<Expression> order(rule.order_by.size());
  std::ranges::transform(rule.order_by, order.begin(), to_expression);
  shape.description = fmt::format("WINDOW(partitionBy:[{}], orderBy:[{}], calls:[{}])",
                                  join_expressions(rule.partition_by), join_expressions(order),
                                  join_expressions(calls));
  return std::make_shared<WindowOperator>(std::move(layout), std::move(input), std::move(shape));
}

}  // namespace cuvee
