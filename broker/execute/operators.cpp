#include "broker/execute/operators.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "broker/base/containers.h"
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

class PlainOperator final : public Operator {
 public:
  PlainOperator(Layout layout, std::vector<OperatorPtr> inputs, Describer describe, Applier apply)
      : Operator(std::move(layout), std::move(inputs)),
        describe_(std::move(describe)),
        apply_(std::move(apply)) {}

  [[nodiscard]] std::string describe() const override { return describe_(); }

 private:
  QueryResult<Batch> apply(std::vector<Batch> inputs, Execution& execution) const override {
    return apply_(std::move(inputs), execution);
  }

  Describer describe_;
  Applier apply_;
};

}  // namespace

QueryResult<Batch> Operator::run(Execution& execution) const {
  Workspace& work = execution.work;
  if (const std::optional<std::size_t> own = slot(); own && work.kept.contains(*own)) {
    work.bytes_held += byte_size(work.kept[*own]);
    return work.kept[*own];
  }
  CUVEE_ASSIGN(std::vector<Batch> batches, run_inputs(execution));
  const std::size_t input_bytes = total_of(batches, byte_size);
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

std::vector<std::size_t> choose_columns(const Layout& input, const ColumnNames& needed,
                                        Layout& output) {
  std::vector<std::size_t> chosen;
  for (std::size_t index = 0; index < input.columns.size(); ++index) {
    if (needed.contains(input.columns[index].name)) {
      chosen.push_back(index);
      output.add(input.columns[index], input.types[index]);
    }
  }
  return chosen;
}

QueryResult<std::vector<GroupId>> number_rows(const Batch& rows, KeyIndex& index,
                                              std::size_t scratch_bytes,
                                              const Execution& execution) {
  std::vector<GroupId> numbers;
  CUVEE_TRY(for_each_piece(rows, execution.stop, [&](const Batch& piece) -> QueryStatus {
    const std::vector<GroupId> more = index.assign(addresses_of(piece.columns));
    numbers.insert(numbers.end(), more.begin(), more.end());
    return execution.checkpoint(scratch_bytes + index.byte_size() +
                                numbers.size() * sizeof(GroupId));
  }));
  return numbers;
}

OperatorPtr make_operator(Layout layout, std::vector<OperatorPtr> inputs, Describer describe,
                          Applier apply) {
  return std::make_shared<PlainOperator>(std::move(layout), std::move(inputs), std::move(describe),
                                         std::move(apply));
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
  auto describe = [filter] { return fmt::format("FILTER({})", to_string(filter)); };
  auto apply = [input, evaluator](std::vector<Batch> inputs,
                                  Execution& execution) -> QueryResult<Batch> {
    Batch kept = input->layout().empty_batch();
    CUVEE_TRY(for_each_piece(inputs[0], execution.stop, [&](const Batch& piece) -> QueryStatus {
      CUVEE_ASSIGN(const std::vector<RowIndex> rows, matching_rows(evaluator, piece));
      kept.append_all(piece.take(rows));
      return execution.checkpoint(byte_size(kept));
    }));
    return kept;
  };
  return make_operator(input->layout(), {input}, std::move(describe), std::move(apply));
}

QueryResult<OperatorPtr> make_sort(OperatorPtr input, std::vector<SortKey> keys, std::size_t count,
                                   Semantics semantics) {
  CUVEE_ASSIGN(Ordering ordering, Ordering::compile(keys, input->layout(), semantics));
  auto describe = [keys = std::move(keys), count] {
    return fmt::format("SORT(by:[{}], top:{})", join_expressions(transformed(keys, to_expression)),
                       count);
  };
  auto apply = [ordering, count](std::vector<Batch> inputs,
                                 Execution& execution) -> QueryResult<Batch> {
    CUVEE_TRY(execution.checkpoint(bytes_to_sort(inputs[0], count)));
    CUVEE_ASSIGN(const std::vector<RowIndex> rows, ordering.top(inputs[0], count, execution.stop));
    return inputs[0].take(rows);
  };
  return make_operator(input->layout(), {input}, std::move(describe), std::move(apply));
}

OperatorPtr make_limit(OperatorPtr input, std::size_t offset, std::size_t limit) {
  const auto describe = [=] { return fmt::format("LIMIT(rows:{}, offset:{})", limit, offset); };
  const auto apply = [=](std::vector<Batch> inputs, Execution&) {
    const std::size_t rows = inputs[0].row_count();
    const std::size_t begin = std::min(rows, offset);
    const std::size_t count = std::min(rows - begin, limit);
    return count == rows ? std::move(inputs[0]) : inputs[0].slice(begin, begin + count);
  };
  return make_operator(input->layout(), {input}, describe, apply);
}

std::string join_expressions(std::span<const Expression> expressions) {
  const auto text_of = [](const Expression& expression) { return to_string(expression); };
  return fmt::to_string(fmt::join(transformed(expressions, text_of), ", "));
}

}  // namespace cuvee
