#include "broker/compute/ordering.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <functional>

#include <fmt/format.h>

#include "broker/base/containers.h"
#include "broker/compute/functions/functions.h"

namespace cuvee {
namespace {

constexpr std::uint64_t prefix_top_bit = std::uint64_t{1} << 63;

std::uint64_t prefix_of_real(double real) {
  const auto bits = std::bit_cast<std::uint64_t>(real);
  if (std::isnan(real)) {
    return UINT64_MAX;
  }
  return std::signbit(real) ? ~bits : bits | prefix_top_bit;
}

std::uint64_t prefix_of_text(std::string_view text) {
  // From here up, bytes are not in the order of UTF-16: see compare_strings.
  constexpr unsigned char unordered_min = 0xEE;
  std::uint64_t prefix = 0;
  int shift = 64;
  for (const unsigned char byte : text.substr(0, sizeof prefix)) {
    shift -= 8;
    prefix |= std::uint64_t{std::min(byte, unordered_min)} << shift;
    if (byte >= unordered_min) {
      break;
    }
  }
  return prefix;
}

/// Maps each cell of a scalar column to a number (a normalized key prefix), so that a sort need not
/// look at most cells. A smaller number means a smaller cell; equal numbers mean nothing.
class SortPrefixes {
 public:
  /// The column must outlive this object.
  explicit SortPrefixes(const Column& column) : column_(column) {
    if (column.storage() != Storage::text) {
      return;
    }
    std::optional<std::string_view> shared;
    for (std::size_t row = 0, rows = column.size(); row < rows && shared != ""; ++row) {
      if (const std::string_view text = column.text(row);
          !column.is_null(row) && !(shared && text.starts_with(*shared))) {
        shared = {text.begin(), std::ranges::mismatch(text, shared.value_or(text)).in1};
      }
    }
    shared_size_ = shared.value_or("").size();
  }

  /// The prefix of a row, which must not be null.
  [[nodiscard]] std::uint64_t of(std::size_t row) const {
    if (column_.storage() == Storage::integer) {
      return static_cast<std::uint64_t>(column_.integer(row)) ^ prefix_top_bit;
    }
    if (column_.storage() == Storage::real) {
      return prefix_of_real(column_.real(row));
    }
    return column_.type() == Type::decimal ? 0
                                           : prefix_of_text(column_.text(row).substr(shared_size_));
  }

 private:
  const Column& column_;
  std::size_t shared_size_ = 0;  ///< The length of the start that all the texts have in common.
};

struct SortedRow {
  std::uint64_t prefix;  ///< The prefix of its first key, in that key's direction.
  RowIndex row;
};

/// A total order of rows.
struct RowPrecedes {
  bool operator()(SortedRow left, SortedRow right) const {
    return left.prefix != right.prefix ? left.prefix < right.prefix
                                       : precedes_by_cells(left.row, right.row);
  }

  [[nodiscard]] bool precedes_by_cells(RowIndex left, RowIndex right) const {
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

  [[nodiscard]] std::uint64_t prefix_of(RowIndex row) const {
    if (!prefixes) {
      return 0;
    }
    if (columns[0]->is_null(row)) {
      return keys[0].nulls_last ? UINT64_MAX : 0;
    }
    return keys[0].descending ? ~prefixes->of(row) : prefixes->of(row);
  }

  std::span<const SortKey> keys;
  std::span<const Column* const> columns;
  std::optional<SortPrefixes> prefixes =
      keys.empty() ? std::nullopt : std::optional(SortPrefixes(*columns[0]));
};

std::vector<SortedRow> sorted_run(std::size_t begin, std::size_t end, std::size_t count,
                                  const RowPrecedes& order) {
  std::vector<SortedRow> run;
  run.reserve(end - begin);
  for (auto row = static_cast<RowIndex>(begin); row < end; ++row) {
    run.push_back({order.prefix_of(row), row});
  }
  const auto precedes = std::cref(order);
  const auto cut = run.begin() + static_cast<std::ptrdiff_t>(std::min(count, run.size()));
  // A heap of few rows turns nearly every other row away by one comparison.
  if (count < run.size() / 16) {
    std::ranges::partial_sort(run, cut, precedes);
  } else {
    std::ranges::nth_element(run, cut, precedes);
    std::ranges::sort(run.begin(), cut, precedes);
  }
  return {run.begin(), cut};
}

}  // namespace

SortKey to_sort_key(const Expression& order_by) {
  const Expression* inner = &order_by;
  const auto unwrap = [&](Op op) {
    const bool wraps = inner->is_call(op) && inner->operands.size() == 1;
    inner = wraps ? inner->operands.data() : inner;
    return wraps;
  };
  const bool nulls_first = unwrap(Op::nulls_first);
  const bool nulls_last = unwrap(Op::nulls_last);
  const bool descending = !unwrap(Op::ascending) && unwrap(Op::descending);
  return {*inner, descending, nulls_last || (!nulls_first && !descending)};
}

Expression to_expression(const SortKey& key) {
  Expression order =
      Expression::call(key.descending ? Op::descending : Op::ascending, {key.expression});
  if (key.nulls_last != key.descending) {
    return order;
  }
  return Expression::call(key.nulls_last ? Op::nulls_last : Op::nulls_first, {std::move(order)});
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
  std::deque<std::vector<SortedRow>> runs;
  const std::size_t rows = input.row_count();
  for (std::size_t begin = 0; begin < rows; begin += rows_between_stops) {
    CUVEE_TRY(check_stop(stop));
    runs.push_back(sorted_run(begin, std::min(rows, begin + rows_between_stops), count, precedes));
  }
  while (runs.size() > 1) {
    CUVEE_TRY(check_stop(stop));
    std::vector<SortedRow> merged(runs[0].size() + runs[1].size());
    std::ranges::merge(runs[0], runs[1], merged.begin(), std::cref(precedes));
    merged.resize(std::min(count, merged.size()));
    runs.erase(runs.begin(), runs.begin() + 2);
    runs.push_back(std::move(merged));
  }
  return runs.empty() ? std::vector<RowIndex>() : transformed(runs.front(), &SortedRow::row);
}

}  // namespace cuvee
