#include "broker/compute/aggregate.h"

#include <algorithm>

#include <fmt/format.h>

#include "broker/compute/accumulators.h"
#include "broker/compute/cast.h"
#include "broker/compute/functions.h"

namespace cuvee {
namespace {

enum class AggregateInput : std::uint8_t {
  rows,  ///< Only whether a value is there.
  reals,
  set_members,
  numeric_set_members,
};

/// Each also goes by its name with "mv" at the end, which Pinot uses for multi-value arguments.
struct AggregateFunction {
  std::string_view name;
  AggregateInput input;
  Type state_type;
  Type final_type;
  AccumulatorPtr (*start)(AccumulatorSetup);
};

const AggregateFunction* find_aggregate_function(std::string_view spelling) {
  using enum AggregateInput;
  static constexpr AggregateFunction functions[] = {
      {"count", rows, Type::int64, Type::int64, start_count},
      {"sum", reals, Type::float64, Type::float64, start_sum},
      {"min", reals, Type::float64, Type::float64, start_min},
      {"max", reals, Type::float64, Type::float64, start_max},
      {"avg", reals, Type::object, Type::float64, start_average},
      {"distinctcount", set_members, Type::object, Type::int32, start_distinct_count},
      {"distinctsum", numeric_set_members, Type::object, Type::float64, start_distinct_sum},
      {"distinctavg", numeric_set_members, Type::object, Type::float64, start_distinct_average},
  };
  std::string name = canonical_function_name(spelling);
  if (name.ends_with("mv")) {
    name.resize(name.size() - 2);
  }
  const auto* found = std::ranges::find(functions, name, &AggregateFunction::name);
  return found == std::end(functions) ? nullptr : found;
}

QueryResult<Evaluator> fit_aggregate_argument(const AggregateFunction& function,
                                              Evaluator argument) {
  using enum AggregateInput;
  const Type element = element_type(argument.type());
  const bool is_number = storage_of(element) != Storage::text || element == Type::decimal;
  if (!is_number && (function.input == reals || function.input == numeric_set_members)) {
    return validation_error(fmt::format("Cannot compute {} for non-numeric type: {}", function.name,
                                        to_string(element)));
  }
  if (function.input == reals) {
    const Type type = is_array(argument.type()) ? Type::float64_array : Type::float64;
    return cast_to(std::move(argument), type);
  }
  if (function.input != rows && element == Type::decimal) {
    // Pinot has no wire form for a set of decimals.
    return execution_error(
        fmt::format("Illegal data type for aggregation function {}: BIG_DECIMAL", function.name));
  }
  return argument;
}

}  // namespace

QueryResult<Aggregate> Aggregate::compile(const Expression& call, const Layout& layout,
                                          Semantics semantics) {
  const AggregateFunction* function = find_aggregate_function(call.name);
  CUVEE_ASSERT(function != nullptr, "only an aggregate is compiled as one");
  if (call.operands.size() != 1) {
    return validation_error(fmt::format("Function {} takes one argument, not {}", call.name,
                                        call.operands.size()));
  }
  const Expression& operand = call.operands[0];
  const bool counts_rows = canonical_function_name(call.name) == "count" &&
                           (!semantics.null_handling || operand.is_literal() ||
                            operand == Expression::identifier("*"));
  Evaluator argument = Evaluator::constant(Value::int32(1));
  if (!counts_rows) {
    CUVEE_ASSIGN(argument, Evaluator::compile(operand, layout, semantics));
    CUVEE_ASSIGN(argument, fit_aggregate_argument(*function, std::move(argument)));
  }
  const AccumulatorSetup setup{element_type(argument.type()), semantics.null_handling};
  return Aggregate{.name = counts_rows ? "count(*)" : to_string(call),
                   .argument = std::move(argument),
                   .state_type = function->state_type,
                   .final_type = function->final_type,
                   .start = [function, setup] { return function->start(setup); }};
}

bool is_aggregate(const Expression& expression) {
  return expression.is_function() && find_aggregate_function(expression.name) != nullptr;
}

void collect_aggregates(const Expression& expression, std::vector<Expression>& calls) {
  if (is_aggregate(expression)) {
    calls.push_back(expression);
    return;
  }
  for (const Expression& operand : expression.operands) {
    collect_aggregates(operand, calls);
  }
}

}  // namespace cuvee
