#include "broker/execute/operators.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "broker/compute/filter.h"
#include "broker/compute/grouping.h"

namespace cuvee {
namespace {

class GroupOperator final : public Operator {
 public:
  /// `merges` says whether the input holds states, and not rows.
  GroupOperator(OperatorPtr input, Grouping grouping, bool merges)
      : Operator(grouping.finals, {std::move(input)}),
        grouping_(std::move(grouping)),
        merges_(merges) {}

  [[nodiscard]] std::string describe() const override {
    const std::span columns(layout().columns);
    return fmt::format("{}(keys:[{}], aggregates:[{}])", merges_ ? "MERGE" : "AGGREGATE",
                       join_expressions(columns.first(grouping_.keys.size())),
                       join_expressions(columns.subspan(grouping_.keys.size())));
  }

 private:
  QueryResult<std::vector<Batch>> run_inputs(Execution& execution) const override {
    return inputs().front()->run_in_parts(execution);
  }

  QueryResult<Batch> apply(std::vector<Batch> parts, Execution& execution) const override {
    GroupTable groups(grouping_);
    const auto absorb = [&](const Batch& piece) -> QueryStatus {
      CUVEE_TRY(merges_ ? groups.merge(piece, execution.stop)
                        : groups.update(piece, execution.stop));
      return execution.checkpoint(groups.byte_size());
    };
    for (Batch& part : parts) {
      CUVEE_TRY(for_each_piece(std::exchange(part, {}), execution.stop, absorb));
    }
    execution.work.usage.groups = std::max(execution.work.usage.groups, groups.size());
    return groups.finals();
  }

  Grouping grouping_;
  bool merges_;
};

class FilterOperator final : public Operator {
 public:
  FilterOperator(const OperatorPtr& input, Expression filter, Evaluator evaluator)
      : Operator(input->layout(), {input}),
        filter_(std::move(filter)),
        evaluator_(std::move(evaluator)) {}

  [[nodiscard]] std::string describe() const override {
    return fmt::format("FILTER({})", to_string(filter_));
  }

 private:
  QueryResult<Batch> apply(std::vector<Batch> inputs, Execution& execution) const override {
    Batch kept = layout().empty_batch();
    CUVEE_TRY(for_each_piece(inputs[0], execution.stop, [&](const Batch& piece) -> QueryStatus {
      CUVEE_ASSIGN(const std::vector<RowIndex> rows, matching_rows(evaluator_, piece));
      kept.append_all(piece.take(rows));
      return execution.checkpoint(byte_size(kept));
    }));
    return kept;
  }

  Expression filter_;
  Evaluator evaluator_;
};

class SortOperator final : public Operator {
 public:
  SortOperator(const OperatorPtr& input, std::vector<SortKey> keys, Ordering ordering,
               std::size_t count)
      : Operator(input->layout(), {input}),
        keys_(std::move(keys)),
        ordering_(std::move(ordering)),
        count_(count) {}

  [[nodiscard]] std::string describe() const override {
    std::vector<Expression> keys(keys_.size());
    std::ranges::transform(keys_, keys.begin(), to_expression);
    return fmt::format("SORT(by:[{}], top:{})", join_expressions(keys), count_);
  }

 private:
  QueryResult<Batch> apply(std::vector<Batch> inputs, Execution& execution) const override {
    CUVEE_TRY(execution.checkpoint(bytes_to_sort(inputs[0], count_)));
    CUVEE_ASSIGN(const std::vector<RowIndex> rows,
                 ordering_.top(inputs[0], count_, execution.stop));
    return inputs[0].take(rows);
  }

  std::vector<SortKey> keys_;
  Ordering ordering_;
  std::size_t count_;
};

class LimitOperator final : public Operator {
 public:
  LimitOperator(const OperatorPtr& input, std::size_t offset, std::size_t limit)
      : Operator(input->layout(), {input}), offset_(offset), limit_(limit) {}

  [[nodiscard]] std::string describe() const override {
    return fmt::format("LIMIT(rows:{}, offset:{})", limit_, offset_);
  }

 private:
  QueryResult<Batch> apply(std::vector<Batch> inputs, Execution& /*execution*/) const override {
    const std::size_t rows = inputs[0].row_count();
    const std::size_t begin = std::min(rows, offset_);
    const std::size_t count = std::min(rows - begin, limit_);
    return count == rows ? std::move(inputs[0]) : inputs[0].slice(begin, begin + count);
  }

  std::size_t offset_;
  std::size_t limit_;
};

class ProjectOperator final : public Operator {
 public:
  ProjectOperator(OperatorPtr input, Layout layout, std::vector<std::string> names,
                  std::vector<Evaluator> evaluators)
      : Operator(std::move(layout), {std::move(input)}),
        names_(std::move(names)),
        evaluators_(std::move(evaluators)) {}

  [[nodiscard]] std::string describe() const override {
    return fmt::format("PROJECT({})", join_expressions(layout().columns));
  }

 private:
  QueryResult<Batch> apply(std::vector<Batch> inputs, Execution& execution) const override {
    Batch result;
    std::size_t bytes = 0;
    for (std::size_t index = 0; index < evaluators_.size(); ++index) {
      CUVEE_TRY(execution.checkpoint(bytes));
      CUVEE_ASSIGN(Column column, evaluators_[index].evaluate(inputs[0]));
      bytes += column.byte_size();
      result.add(names_[index], std::move(column));
    }
    return result;
  }

  std::vector<std::string> names_;
  std::vector<Evaluator> evaluators_;
};

}  // namespace

QueryResult<Batch> Operator::run(Execution& execution) const {
  Workspace& work = execution.work;
  if (const std::optional<std::size_t> own = slot(); own && work.kept.contains(*own)) {
    work.bytes_held += byte_size(work.kept[*own]);
    return work.kept[*own];
  }
  CUVEE_ASSIGN(std::vector<Batch> batches, run_inputs(execution));
  std::size_t input_bytes = 0;
  for (const Batch& batch : batches) {
    input_bytes += byte_size(batch);
  }
  CUVEE_ASSIGN(Batch rows, apply(std::move(batches), execution));
  work.bytes_held = work.bytes_held - std::min(work.bytes_held, input_bytes) + byte_size(rows);
  CUVEE_TRY(record_output(work, rows.row_count()));
  return rows;
}

QueryResult<std::vector<Batch>> Operator::run_inputs(Execution& execution) const {
  std::vector<Batch> batches;
  for (const OperatorPtr& input : inputs_) {
    CUVEE_ASSIGN(batches.emplace_back(), input->run(execution));
  }
  return batches;
}

QueryResult<std::vector<Batch>> Operator::run_in_parts(Execution& execution) const {
  std::vector<Batch> parts(1);
  CUVEE_ASSIGN(parts.front(), run(execution));
  return parts;
}

QueryStatus Operator::record_output(Workspace& work, std::size_t rows) const {
  CUVEE_TRY(work.check_room(0));
  work.emitted_rows[this] = rows;
  work.usage.operator_rows = std::max(work.usage.operator_rows, rows);
  return {};
}

std::optional<double> Operator::estimate_rows(const Workspace& work, double& pairs) const {
  std::vector<double> input_rows;
  for (const OperatorPtr& input : inputs_) {
    if (const std::optional<double> rows = input->estimate_rows(work, pairs)) {
      input_rows.push_back(*rows);
    }
  }
  return input_rows.size() == inputs_.size() ? estimate_from_inputs(input_rows, work, pairs)
                                             : std::nullopt;
}

std::size_t bytes_to_sort(const Batch& rows, std::size_t count) {
  const std::size_t all = std::max<std::size_t>(1, rows.row_count());
  return std::min(all, count) * (byte_size(rows) / all + sort_bytes_a_row);
}

OperatorPtr make_merge(OperatorPtr input, Grouping grouping) {
  return std::make_shared<GroupOperator>(std::move(input), std::move(grouping), true);
}

OperatorPtr make_aggregate(OperatorPtr input, Grouping grouping) {
  return std::make_shared<GroupOperator>(std::move(input), std::move(grouping), false);
}

QueryResult<OperatorPtr> make_filter(OperatorPtr input, const Expression& filter,
                                     Semantics semantics) {
  CUVEE_ASSIGN(Evaluator evaluator, compile_filter(filter, input->layout(), semantics));
  return std::make_shared<FilterOperator>(input, filter, std::move(evaluator));
}

QueryResult<OperatorPtr> make_sort(OperatorPtr input, std::vector<SortKey> keys, std::size_t count,
                                   Semantics semantics) {
  CUVEE_ASSIGN(Ordering ordering, Ordering::compile(keys, input->layout(), semantics));
  return std::make_shared<SortOperator>(input, std::move(keys), std::move(ordering), count);
}

OperatorPtr make_limit(OperatorPtr input, std::size_t offset, std::size_t limit) {
  return std::make_shared<LimitOperator>(input, offset, limit);
}

OperatorPtr make_project(OperatorPtr input, std::span<Definition> columns,
                         std::vector<Evaluator> evaluators) {
  Layout layout;
  std::vector<std::string> names(columns.size());
  for (std::size_t index = 0; index < columns.size(); ++index) {
    layout.add(std::move(columns[index].expression), evaluators[index].type());
    names[index] = std::move(columns[index].name);
  }
  return std::make_shared<ProjectOperator>(std::move(input), std::move(layout), std::move(names),
                                           std::move(evaluators));
}

std::string join_expressions(std::span<const Expression> expressions) {
  std::vector<std::string> texts;
  texts.reserve(expressions.size());
  for (const Expression& expression : expressions) {
    texts.push_back(to_string(expression));
  }
  return fmt::format("{}", fmt::join(texts, ", "));
}

}  // namespace cuvee
