#include "broker/execute/operators.h"

#include <utility>
#include <variant>

#include <fmt/format.h>

#include "broker/base/containers.h"
#include "broker/compute/key_index.h"

namespace cuvee {
namespace {

Layout layout_of_definitions(std::span<const Definition> columns) {
  Layout layout;
  for (const Definition& column : columns) {
    layout.add(Expression::identifier(column.name), column.type);
  }
  return layout;
}

class SelectOperator final : public Operator {
 public:
  /// An output column is either computed, or moved from that position of the input.
  using Origin = std::variant<Evaluator, std::size_t>;

  SelectOperator(OperatorPtr input, std::span<const Definition> columns,
                 std::vector<Origin> origins)
      : Operator(layout_of_definitions(columns), {std::move(input)}),
        columns_(columns.begin(), columns.end()),
        origins_(std::move(origins)) {}

  [[nodiscard]] std::string describe() const override {
    const auto list = transformed(columns_, [](const Definition& column) {
      const std::string text = to_string(column.expression);
      return text == column.name ? text : text + " AS " + column.name;
    });
    return fmt::format("PROJECT({})", fmt::join(list, ", "));
  }

 private:
  QueryResult<Batch> apply(std::vector<Batch> inputs, Execution& execution) const override {
    Batch result = layout().empty_batch();
    std::size_t bytes = 0;
    for (std::size_t index = 0; index < origins_.size(); ++index) {
      if (const Evaluator* evaluator = std::get_if<Evaluator>(&origins_[index])) {
        CUVEE_TRY(check_stop(execution.stop));
        CUVEE_ASSIGN(result.columns[index], evaluator->evaluate(inputs[0]));
        bytes += result.columns[index].byte_size();
        CUVEE_TRY(execution.work.check_room(bytes));
      }
    }
    for (std::size_t index = 0; index < origins_.size(); ++index) {
      if (const std::size_t* column = std::get_if<std::size_t>(&origins_[index])) {
        result.columns[index] = std::move(inputs[0].columns[*column]);
      }
    }
    return result;
  }

  std::optional<double> estimate_from_inputs(std::span<const double> input_rows,
                                             const Workspace& /*work*/,
                                             double& /*pairs*/) const override {
    return input_rows[0];
  }

  std::vector<Definition> columns_;
  std::vector<Origin> origins_;
};

class SharedOperator final : public Operator {
 public:
  SharedOperator(const OperatorPtr& input, std::size_t slot)
      : Operator(input->layout(), {input}), slot_(slot) {}

  [[nodiscard]] std::string describe() const override { return fmt::format("KEEP(id:{})", slot_); }
  [[nodiscard]] std::optional<std::size_t> slot() const override { return slot_; }

 private:
  QueryResult<Batch> apply(std::vector<Batch> inputs, Execution& execution) const override {
    execution.work.bytes_held += byte_size(inputs[0]);
    execution.work.kept[slot_] = inputs[0];
    return std::move(inputs[0]);
  }

  std::size_t slot_;
};

struct SetEvaluator {
  QueryResult<Batch> operator()(std::vector<Batch> inputs, Execution& execution) const {
    Batch result = std::move(inputs[0]);
    for (Batch& other : std::span(inputs).subspan(1)) {
      CUVEE_TRY(check_stop(execution.stop));
      if (operation == ast::Query::Kind::set_union) {
        result.append_all(std::exchange(other, {}));
      } else {
        CUVEE_ASSIGN(result, intersect_or_subtract(result, other, execution));
      }
    }
    return result;
  }

  /// The n-th copy of a row is in an intersection if the other has n, and else in the difference.
  [[nodiscard]] QueryResult<Batch> intersect_or_subtract(const Batch& rows, const Batch& other,
                                                         const Execution& execution) const {
    KeyIndex index(types);
    CUVEE_ASSIGN(const std::vector<GroupId> own, number_rows(rows, index, 0, execution));
    index.close();
    CUVEE_ASSIGN(const std::vector<GroupId> theirs, number_rows(other, index, 0, execution));
    std::vector<RowIndex> copies_there(index.size());
    for (const GroupId number : theirs) {
      if (number != no_group) {
        ++copies_there[number];
      }
    }
    std::vector<RowIndex> copies_here(index.size());
    std::vector<RowIndex> kept;
    for (RowIndex row = 0; row < own.size(); ++row) {
      const RowIndex copy = ++copies_here[own[row]];
      const bool is_shared = copy <= copies_there[own[row]];
      if ((keeps_duplicates || copy == 1) &&
          is_shared == (operation == ast::Query::Kind::set_intersect)) {
        kept.push_back(row);
      }
    }
    return rows.take(kept);
  }

  std::vector<Type> types;
  ast::Query::Kind operation;
  bool keeps_duplicates;
};

}  // namespace

QueryResult<OperatorPtr> make_select(OperatorPtr input, std::span<const Definition> columns) {
  const Layout& layout = input->layout();
  std::vector<SelectOperator::Origin> origins;
  std::vector<bool> is_taken(layout.columns.size());
  for (const Definition& column : columns) {
    const std::optional<std::size_t> position = layout.find(column.expression);
    if (position && !is_taken[*position]) {
      is_taken[*position] = true;
      origins.emplace_back(*position);
      continue;
    }
    CUVEE_ASSIGN(Evaluator evaluator,
                 Evaluator::compile(column.expression, layout, relational_semantics));
    origins.emplace_back(std::move(evaluator));
  }
  return std::make_shared<SelectOperator>(std::move(input), columns, std::move(origins));
}

OperatorPtr make_values(std::span<const Definition> columns, Batch rows) {
  auto describe = [count = rows.row_count()] { return fmt::format("VALUES(rows:{})", count); };
  auto apply = [rows = std::move(rows)](std::vector<Batch>, Execution&) { return rows; };
  return make_operator(layout_of_definitions(columns), {}, describe, std::move(apply));
}

OperatorPtr make_shared_operator(const OperatorPtr& input, std::size_t slot) {
  return std::make_shared<SharedOperator>(input, slot);
}

OperatorPtr make_set_operation(const std::vector<OperatorPtr>& inputs, ast::Query::Kind operation,
                               bool keeps_duplicates) {
  using enum ast::Query::Kind;
  const char* name =
      operation == set_union ? "UNION" : (operation == set_except ? "EXCEPT" : "INTERSECT");
  const auto describe = [=] { return fmt::format("{}(all:{})", name, keeps_duplicates); };
  const Layout& layout = inputs[0]->layout();
  return make_operator(layout, inputs, describe,
                       SetEvaluator{layout.types, operation, keeps_duplicates});
}

}  // namespace cuvee
