#include "broker/plan/planner.h"

#include <algorithm>

#include <fmt/format.h>

#include "broker/base/containers.h"
#include "broker/compute/functions/functions.h"
#include "broker/data/json_cell.h"

namespace cuvee {
namespace {

bool is_untyped(const Expression& expression, const Layout& layout) {
  return !layout.find(expression) &&
         expression.is_call(Op::cast, Op::case_when, Op::coalesce, "nullif");
}

Expression with_untyped_as_reals(Expression expression, const Layout& layout) {
  if (layout.find(expression)) {
    return expression;
  }
  const bool is_arithmetic =
      expression.is_function() &&
      std::ranges::count(arithmetic_functions(), expression.spelling(), &Function::name) > 0;
  for (Expression& operand : expression.operands) {
    operand = with_untyped_as_reals(std::move(operand), layout);
    if (is_arithmetic && is_untyped(operand, layout)) {
      operand = Expression::cast(std::move(operand), Type::float64);
    }
  }
  return expression;
}

/// With no type to go by, a TIMESTAMP and a BIG_DECIMAL are written as numbers.
Column as_json_texts(Operands in) {
  Column texts(Type::object);
  for (std::size_t row = 0; row < in[0]->size(); ++row) {
    const Value value = in[0]->value(row);
    if (in[0]->is_null(row)) {
      texts.append_null();
    } else if (value.type() == Type::timestamp) {
      texts.append_text(std::to_string(value.as_integer()));
    } else {
      texts.append_text(value.type() == Type::decimal ? to_string(value) : to_json_text(value));
    }
  }
  return texts;
}

}  // namespace

QueryResult<OperatorPtr> project_result(const OperatorPtr& input, std::span<Definition> outputs,
                                        Semantics semantics) {
  const Layout& layout = input->layout();
  std::vector<Evaluator> results;
  results.reserve(outputs.size());
  for (const auto& [name, selected, type] : outputs) {
    CUVEE_ASSIGN(Evaluator value,
                 Evaluator::compile(with_untyped_as_reals(selected, layout), layout, semantics));
    results.push_back(is_untyped(selected, layout)
                          ? Evaluator::apply(Type::object, {value}, as_json_texts)
                          : std::move(value));
  }
  Layout projected;
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    projected.add(std::move(outputs[index].expression), results[index].type());
  }
  auto describe = [columns = projected.columns.items()] {
    return fmt::format("PROJECT({})", join_expressions(columns));
  };
  auto apply = [names = transformed(outputs, &Definition::name), results = std::move(results)](
                   std::vector<Batch> inputs, Execution& execution) -> QueryResult<Batch> {
    Batch rows;
    std::size_t bytes = 0;
    for (std::size_t index = 0; index < results.size(); ++index) {
      CUVEE_TRY(execution.checkpoint(bytes));
      CUVEE_ASSIGN(Column column, results[index].evaluate(inputs[0]));
      bytes += column.byte_size();
      rows.add(names[index], std::move(column));
    }
    return rows;
  };
  return make_operator(std::move(projected), {input}, std::move(describe), std::move(apply));
}

}  // namespace cuvee
