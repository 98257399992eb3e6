#include "broker/compute/ordering.h"

#include <algorithm>
#include <deque>
#include <numeric>

#include <fmt/format.h>

#include "broker/compute/functions.h"

namespace cuvee {
namespace {

/// A total order of row numbers.
struct RowPrecedes {
  bool operator()(RowIndex left, RowIndex right) const {
    for (std::size_t index = 0; index < keys.size(); ++index) {
      const Column& column = *columns[index];
      if (column.is_null(left) != column.is_null(right)) {
        return column.is_null(right) == keys[index].nulls_last;
      }
      if (const int order = compare_rows(column, left, column, right); order != 0) {
        return (order > 0) == keys[index].descending;
      }
    }
    return left < right;
  }

  std::span<const SortKey> keys;
  std::span<const Column* const> columns;
};

std::vector<RowIndex> sorted_run(std::size_t begin, std::size_t end, std::size_t count,
                                 const RowPrecedes& precedes) {
  std::vector<RowIndex> run(end - begin);
  std::iota(run.begin(), run.end(), begin);
  const auto cut = run.begin() + static_cast<std::ptrdiff_t>(std::min(count, run.size()));
  // A heap of few rows turns nearly every other row away by one comparison.
  if (count < run.size() / 16) {
    std::ranges::partial_sort(run, cut, precedes);
  } else {
    std::ranges::nth_element(run, cut, precedes);
    std::ranges::sort(run.begin(), cut, precedes);
  }
  run.erase(cut, run.end());
  return run;
}

}  // namespace

SortKey to_sort_key(const Expression& order_by) {
  const Expression* inner = &order_by;
  const auto unwrap = [&](std::string_view function) {
    const bool wraps = inner->is_call(function) && inner->operands.size() == 1;
    inner = wraps ? inner->operands.data() : inner;
    return wraps;
  };
  const bool nulls_first = unwrap("nullsfirst");
  const bool nulls_last = unwrap("nullslast");
  const bool descending = !unwrap("asc") && unwrap("desc");
  return {*inner, descending, nulls_last || (!nulls_first && !descending)};
}

Expression to_expression(const SortKey& key) {
  Expression order = Expression::call(key.descending ? "desc" : "asc", {key.expression});
  if (key.nulls_last != key.descending) {
    return order;
  }
  return Expression::call(key.nulls_last ? "nullslast" : "nullsfirst", {std::move(order)});
}

QueryResult<Ordering> Ordering::compile(std::span<const SortKey> keys, const Layout& layout,
                                        Semantics semantics) {
  Ordering ordering;
  ordering.keys_.assign(keys.begin(), keys.end());
  for (const SortKey& key : keys) {
    CUVEE_ASSIGN(Evaluator evaluator, Evaluator::compile(key.expression, layout, semantics));
    if (is_array(evaluator.type())) {
      return validation_error(
          fmt::format("MV expression: {} {} should not be included in the ORDER-BY clause",
                      to_string(key.expression), key.descending ? "DESC" : "ASC"));
    }
    ordering.evaluators_.push_back(std::move(evaluator));
  }
  return ordering;
}

QueryResult<std::vector<RowIndex>> Ordering::top(const Batch& input, std::size_t count,
                                                 const StopFlag& stop) const {
  CUVEE_ASSIGN(const ColumnViews views, ColumnViews::of(evaluators_, input));
  const RowPrecedes precedes{keys_, views.columns};
  // Sorting runs and merging them leaves places to stop, which one sort would not.
  std::deque<std::vector<RowIndex>> runs;
  const std::size_t rows = input.row_count();
  for (std::size_t begin = 0; begin < rows; begin += rows_between_stops) {
    CUVEE_TRY(check_stop(stop));
    runs.push_back(sorted_run(begin, std::min(rows, begin + rows_between_stops), count, precedes));
  }
  while (runs.size() > 1) {
    CUVEE_TRY(check_stop(stop));
    std::vector<RowIndex> merged(runs[0].size() + runs[1].size());
    std::ranges::merge(runs[0], runs[1], merged.begin(), precedes);
    merged.resize(std::min(count, merged.size()));
    runs.erase(runs.begin(), runs.begin() + 2);
    runs.push_back(std::move(merged));
  }
  return runs.empty() ? std::vector<RowIndex>() : std::move(runs.front());
}

}  // namespace cuvee
