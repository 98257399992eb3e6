#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "broker/base/probe.h"
#include "broker/compute/functions/functions.h"
#include "broker/execute/join_matcher.h"
#include "broker/execute/operators.h"

namespace cuvee {
namespace {

/// Stands for the missing side of an outer join's row.
constexpr RowIndex no_partner = std::numeric_limits<RowIndex>::max();

Column take_or_null(const Column& column, std::span<const RowIndex> rows) {
  if (std::ranges::find(rows, no_partner) == rows.end()) {
    return column.take(rows);
  }
  Column taken(column.type());
  taken.reserve(rows.size());
  for (const RowIndex row : rows) {
    if (row == no_partner) {
      taken.append_null();
    } else {
      taken.append_row(column, row);
    }
  }
  return taken;
}

std::size_t bytes_to_take(const Column& column, std::span<const RowIndex> rows) {
  std::size_t bytes = 0;
  for (const RowIndex row : rows) {
    const Column::Range slots = row == no_partner ? Column::Range() : column.slots(row);
    bytes += sizeof(std::int64_t) * std::max<std::size_t>(1, slots.end - slots.begin);
    for (std::size_t slot = slots.begin; column.storage() == Storage::text && slot < slots.end;
         ++slot) {
      bytes += column.text(slot).size();
    }
  }
  return bytes;
}

std::vector<bool> flag_rows(std::span<const RowIndex> rows, std::size_t row_count) {
  std::vector<bool> flags(row_count);
  for (const RowIndex row : rows) {
    if (row != no_partner) {
      flags[row] = true;
    }
  }
  return flags;
}

/// Adds the left rows that have no match, each in its place.
RowPairs with_all_left(const RowPairs& matched, std::size_t left_rows, std::size_t rows_max) {
  RowPairs all;
  std::size_t next = 0;
  for (RowIndex row = 0; row < left_rows && all.left.size() < rows_max; ++row) {
    const std::size_t first = next;
    for (; next < matched.left.size() && matched.left[next] == row; ++next) {
      all.right.push_back(matched.right[next]);
    }
    if (next == first) {
      all.right.push_back(no_partner);
    }
    all.left.resize(all.right.size(), row);
  }
  return all;
}

struct JoinShape {
  rel::Join rule;
  JoinMatcher matcher;
  std::vector<JoinMatcher> null_aware = {};
  std::vector<std::size_t> left_columns = {};
  std::vector<std::size_t> right_columns = {};
  std::optional<std::size_t> rows_wanted = {};
};

class JoinOperator final : public Operator {
 public:
  JoinOperator(Layout layout, std::vector<OperatorPtr> inputs, JoinShape shape)
      : Operator(std::move(layout), std::move(inputs)), shape_(std::move(shape)) {}

  [[nodiscard]] std::string describe() const override {
    constexpr std::string_view kinds[] = {"inner", "left", "full",  "semi",
                                          "anti",  "mark", "single"};
    const rel::Join& rule = shape_.rule;
    return fmt::format("JOIN(kind:{}, on:[{}]{})", kinds[static_cast<std::size_t>(rule.kind)],
                       join_expressions(rule.conditions),
                       rule.as_of ? ", asOf:" + to_string(*rule.as_of) : "");
  }

 private:
  QueryResult<Batch> apply(std::vector<Batch> inputs, Execution& execution) const override {
    const Batch& left = inputs[0];
    const Batch& right = inputs[1];
    const JoinKind kind = shape_.rule.kind;
    CUVEE_TRY(count_rows(std::min(left.row_count(), right.row_count()), execution.work));
    CUVEE_ASSIGN(RowPairs pairs, gives_right_columns(kind)
                                     ? pair_rows(left, right, execution)
                                     : shape_.matcher.match(left, right, 1, any_number, execution));
    std::optional<Column> marks;
    if (kind == JoinKind::mark) {
      CUVEE_ASSIGN(marks, mark_rows(left, right, pairs.left, execution));
    }
    if (kind == JoinKind::mark || kind == JoinKind::anti) {
      const std::vector<bool> has_match =
          flag_rows(std::exchange(pairs.left, {}), left.row_count());
      for (RowIndex row = 0; row < has_match.size(); ++row) {
        if (kind == JoinKind::mark || !has_match[row]) {
          pairs.left.push_back(row);
        }
      }
    }
    Batch result;
    CUVEE_TRY(add_columns_of(left, shape_.left_columns, pairs.left, result, execution));
    CUVEE_TRY(add_columns_of(right, shape_.right_columns, pairs.right, result, execution));
    if (marks) {
      result.add(shape_.rule.mark, *std::move(marks));
    }
    return result;
  }

  std::optional<double> estimate_from_inputs(std::span<const double> input_rows,
                                             const Workspace& work, double& pairs) const override {
    const JoinMatcher& matcher = shape_.matcher;
    if (shape_.rule.kind != JoinKind::inner || shape_.rows_wanted || !matcher.tries_all_pairs()) {
      return std::nullopt;
    }
    const double product = input_rows[0] * input_rows[1];
    const auto rows_max = static_cast<double>(work.limits.join_rows_max);
    pairs += matcher.tests_pairs() ? product : std::min(product, rows_max);
    return matcher.tests_pairs() || product > rows_max ? std::nullopt : std::optional(product);
  }

  static QueryStatus count_rows(std::size_t rows, Workspace& work) {
    work.usage.join_rows =
        std::max(work.usage.join_rows, std::min(rows, work.limits.join_rows_max));
    if (rows > work.limits.join_rows_max) {
      CUVEE_PROBE("join.too_many_rows");
      work.usage.join_limit_reached = true;
      return QueryError{ErrorCode::resource_limit_exceeded,
                        fmt::format("Cannot process join, reached number of rows limit: {}. Filter "
                                    "its inputs, or raise the option maxRowsInJoin",
                                    work.limits.join_rows_max)};
    }
    return {};
  }

  QueryResult<RowPairs> pair_rows(const Batch& left, const Batch& right,
                                  Execution& execution) const {
    const JoinKind kind = shape_.rule.kind;
    Workspace& work = execution.work;
    const std::size_t wanted = shape_.rows_wanted.value_or(any_number);
    const std::size_t pairs_max =
        std::min(wanted, std::min(work.limits.join_rows_max, any_number - 1) + 1);
    const bool is_single = kind == JoinKind::single;
    CUVEE_ASSIGN(RowPairs pairs,
                 shape_.rule.as_of
                     ? shape_.matcher.match_closest(left, right, execution)
                     : shape_.matcher.match(left, right, is_single ? 2 : any_number,
                                            is_single ? any_number : pairs_max, execution));
    if (is_single && std::ranges::adjacent_find(pairs.left) != pairs.left.end()) {
      return execution_error("A subquery that stands for a value gave more than one row");
    }
    if (kind != JoinKind::inner) {
      pairs = with_all_left(pairs, left.row_count(), wanted);
    }
    if (kind == JoinKind::full) {
      const std::vector<bool> has_match = flag_rows(pairs.right, right.row_count());
      for (RowIndex row = 0; row < has_match.size(); ++row) {
        if (!has_match[row]) {
          pairs.left.push_back(no_partner);
          pairs.right.push_back(row);
        }
      }
    }
    pairs.left.resize(std::min(pairs.left.size(), wanted));
    pairs.right.resize(pairs.left.size());
    CUVEE_TRY(is_single ? QueryStatus() : count_rows(pairs.left.size(), work));
    return pairs;
  }

  [[nodiscard]] QueryResult<Column> mark_rows(const Batch& left, const Batch& right,
                                              std::span<const RowIndex> matched,
                                              const Execution& execution) const {
    const std::vector<bool> has_match = flag_rows(matched, left.row_count());
    Column marks = test_rows(has_match.size(), [&](std::size_t row) { return has_match[row]; });
    for (const JoinMatcher& matcher : shape_.null_aware) {
      CUVEE_ASSIGN(const RowPairs unknown, matcher.match(left, right, 1, any_number, execution));
      for (const RowIndex row : unknown.left) {
        if (!has_match[row]) {
          CUVEE_PROBE("join.null_for_a_subquery");
          marks.set_null(row);
        }
      }
    }
    return marks;
  }

  static QueryStatus add_columns_of(const Batch& input, std::span<const std::size_t> columns,
                                    std::span<const RowIndex> rows, Batch& result,
                                    Execution& execution) {
    std::size_t bytes = 2 * rows.size_bytes() + byte_size(result);
    for (const std::size_t column : columns) {
      CUVEE_TRY(execution.checkpoint(bytes + bytes_to_take(input.columns[column], rows)));
      result.add(input.names[column], take_or_null(input.columns[column], rows));
      bytes += result.columns.back().byte_size();
    }
    return {};
  }

  JoinShape shape_;
};

}  // namespace

QueryResult<OperatorPtr> make_join(OperatorPtr left, OperatorPtr right, const rel::Join& rule,
                                   const ColumnNames& needed,
                                   std::optional<std::size_t> rows_wanted) {
  JoinShape shape{.rule = rule, .matcher = {}};
  CUVEE_ASSIGN(shape.matcher,
               JoinMatcher::compile(rule.conditions, left->layout(), right->layout()));
  if (rule.as_of) {
    CUVEE_TRY(shape.matcher.compile_as_of(*rule.as_of, left->layout(), right->layout()));
  }
  for (const std::vector<Expression>& conditions : rule.null_aware) {
    CUVEE_ASSIGN(shape.null_aware.emplace_back(),
                 JoinMatcher::compile(conditions, left->layout(), right->layout()));
  }
  if (rule.kind == JoinKind::inner || rule.kind == JoinKind::left) {
    shape.rows_wanted = rows_wanted;
  }
  Layout layout;
  shape.left_columns = choose_columns(left->layout(), needed, layout);
  if (gives_right_columns(rule.kind)) {
    shape.right_columns = choose_columns(right->layout(), needed, layout);
  }
  if (rule.kind == JoinKind::mark) {
    layout.add(Expression::identifier(rule.mark), Type::boolean);
  }
  if (layout.columns.empty()) {
    shape.left_columns = choose_columns(left->layout(), {left->layout().columns[0].name}, layout);
  }
  return std::make_shared<JoinOperator>(
      std::move(layout), std::vector{std::move(left), std::move(right)}, std::move(shape));
}

}  // namespace cuvee
