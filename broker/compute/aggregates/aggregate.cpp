#include "broker/compute/aggregates/aggregate.h"

#include <fmt/core.h>

#include <map>

#include "broker/compute/aggregates/accumulators.h"
#include "broker/compute/aggregates/aggregate_library.h"
#include "broker/compute/aggregates/hyper_log_log.h"
#include "broker/compute/filter.h"

namespace cuvee {
namespace {

Aggregate accumulate(const Call& call, Evaluator argument, Type state_type, Type final_type,
                     AccumulatorPtr (*start)(AccumulatorSetup)) {
  const AccumulatorSetup setup{element_type(argument.type()), call.semantics.null_handling};
  return {.argument = std::move(argument),
          .state_type = state_type,
          .final_type = final_type,
          .start = [start, setup] { return start(setup); }};
}

QueryResult<Aggregate> bind_count(Call call) {
  return accumulate(call, call.operands[0], Type::int64, Type::int64, start_count);
}

template <AccumulatorPtr (*Start)(AccumulatorSetup), Type State = Type::float64>
QueryResult<Aggregate> bind_over_reals(Call call) {
  CUVEE_ASSIGN(Evaluator reals, numeric_operand(call, 0));
  return accumulate(call, std::move(reals), State, Type::float64, Start);
}

template <AccumulatorPtr (*Start)(AccumulatorSetup), Type Final = Type::float64>
QueryResult<Aggregate> bind_over_set(Call call) {
  if (Final == Type::float64) {
    CUVEE_TRY(numeric_operand(call, 0));
  }
  if (call.operands[0].type() == Type::decimal) {
    // Pinot has no wire form for a set of decimals.
    return execution_error(
        fmt::format("Illegal data type for aggregation function {}: BIG_DECIMAL", call.name));
  }
  return accumulate(call, call.operands[0], Type::object, Final, Start);
}

std::span<const AggregateFunction> common_aggregates() {
  constexpr unsigned traits = AggregateFunction::multi_value | AggregateFunction::gets_mv_suffix;
  constexpr unsigned distinct_traits = traits | AggregateFunction::mv_nulls_as_defaults;
  static constexpr AggregateFunction functions[] = {
      {"count", 1, 1, bind_count, traits, "(x) Without null handling, it is `count(*)`."},
      {"sum", 1, 1, bind_over_reals<start_sum>, traits, "(x) A DOUBLE."},
      {"min", 1, 1, bind_over_reals<start_min>, traits, "(x) A DOUBLE."},
      {"max", 1, 1, bind_over_reals<start_max>, traits, "(x) A DOUBLE."},
      {"avg", 1, 1, bind_over_reals<start_average, Type::object>, traits, "(x)"},
      {"distinctCount", 1, 1, bind_over_set<start_distinct_count, Type::int32>, distinct_traits,
       "(x) `COUNT(DISTINCT x)`"},
      {"distinctSum", 1, 1, bind_over_set<start_distinct_sum>, distinct_traits,
       "(x) `SUM(DISTINCT x)`"},
      {"distinctAvg", 1, 1, bind_over_set<start_distinct_average>, distinct_traits,
       "(x) `AVG(DISTINCT x)`"},
  };
  return functions;
}

bool is_filtered_call(const Expression& call) {
  return call.is_call(Op::filter) && call.operands.size() == 2 &&
         !call.operands[0].is_call(Op::filter);
}

bool counts_rows(const Expression& call, Semantics semantics) {
  if (canonical_function_name(call.name) != "count" || call.operands.size() != 1) {
    return false;
  }
  const Expression& operand = call.operands[0];
  return !semantics.null_handling || (operand.is_literal() && !operand.value.is_null()) ||
         operand == Expression::identifier("*");
}

QueryResult<Aggregate> compile_unfiltered(const Expression& call, const Layout& layout,
                                          Semantics semantics) {
  if (counts_rows(call, semantics)) {
    return bind_count({"count", {Evaluator::constant(Value::int32(1))}, semantics});
  }
  const AggregateSpelling spelling = read_aggregate_name(call.name);
  const AggregateFunction& function = *spelling.function;
  const std::size_t named = spelling.percent ? 1 : 0;
  CUVEE_TRY(check_operand_count(call.name, call.operands.size(), function.operands_min - named,
                                function.operands_max - named));
  if (spelling.has_mv_suffix && semantics.is_server() &&
      (function.traits & AggregateFunction::mv_nulls_as_defaults) != 0) {
    semantics.null_handling = false;
  }
  Semantics of_operands = semantics;
  if ((function.traits & AggregateFunction::nulls_as_defaults) != 0 && semantics.is_server()) {
    of_operands.null_handling = false;
  }
  CUVEE_ASSIGN(auto operands, compile_all(call.operands, layout, of_operands));
  if (spelling.percent) {
    operands.insert(operands.begin() + 1, Evaluator::constant(Value::int32(*spelling.percent)));
  }
  const Call bound{function.name, std::move(operands), semantics};
  for (const Evaluator& operand : bound.operands) {
    if (is_array(operand.type()) && (function.traits & AggregateFunction::multi_value) == 0) {
      return unsupported_type(bound, operand.type());
    }
  }
  return function.bind(bound);
}

}  // namespace

std::vector<AggregateFunction> aggregate_functions() {
  std::vector<AggregateFunction> functions;
  for (const auto family : {common_aggregates(), exact_aggregates(), statistic_aggregates(),
                            collection_aggregates(), sketch_aggregates()}) {
    functions.insert(functions.end(), family.begin(), family.end());
  }
  return functions;
}

AggregateSpelling read_aggregate_name(std::string_view name) {
  static const auto library = [] {
    std::map<std::string, AggregateFunction> by_name;
    for (const AggregateFunction& function : aggregate_functions()) {
      by_name.emplace(canonical_function_name(function.name), function);
    }
    return by_name;
  }();
  std::string base = canonical_function_name(name);
  AggregateSpelling spelling{.has_mv_suffix = base.ends_with("mv")};
  base.resize(base.size() - (spelling.has_mv_suffix ? 2 : 0));
  const std::size_t letters = base.find_last_not_of("0123456789") + 1;
  if (base.starts_with("percentile") && letters < base.size() && base.size() - letters <= 3) {
    spelling.percent = std::stoi(base.substr(letters));
    base.resize(letters);
  }
  const auto found = library.find(base);
  if (found != library.end() &&
      (!spelling.has_mv_suffix || (found->second.traits & AggregateFunction::multi_value) != 0)) {
    spelling.function = &found->second;
  }
  return spelling;
}

QueryResult<Aggregate> Aggregate::compile(const Expression& call, const Layout& layout,
                                          Semantics semantics) {
  CUVEE_ASSERT(is_aggregate(call), "only an aggregate is compiled as one");
  const bool is_filtered = is_filtered_call(call);
  Expression named = call;
  Expression& inner = is_filtered ? named.operands[0] : named;
  CUVEE_ASSIGN(Aggregate aggregate, compile_unfiltered(inner, layout, semantics));
  if (counts_rows(inner, semantics)) {
    inner = Expression::count_rows();
  }
  if (is_filtered) {
    CUVEE_ASSIGN(Evaluator condition, compile_filter(call.operands[1], layout, semantics));
    const Type type = aggregate.argument.type();
    aggregate.argument = Evaluator::choose(
        type, {std::move(condition), aggregate.argument, Evaluator::constant(Value::null(type))});
  }
  aggregate.name = aggregate_column_name(named);
  return aggregate;
}

QueryResult<Expression> to_server_aggregate(Expression call, const Layout& layout,
                                            Semantics semantics) {
  const AggregateSpelling spelling = read_aggregate_name(call.name);
  CUVEE_TRY(check_operand_count(call.name, call.operands.size(), 1, any_number));
  if (call == Expression::count_rows()) {
    return call;
  }
  CUVEE_ASSIGN(const Evaluator first, Evaluator::compile(call.operands[0], layout, semantics));
  if (spelling.has_mv_suffix && !is_array(first.type())) {
    return validation_error(fmt::format("Function {} needs a multi-value argument", call.name));
  }
  if (!spelling.has_mv_suffix && is_array(first.type()) &&
      (spelling.function->traits & AggregateFunction::gets_mv_suffix) != 0) {
    call.name += "mv";
  }
  const std::string_view name = spelling.function->name;
  if ((name == "distinctCountHLL" || name == "distinctCountRawHLL") && call.operands.size() == 1) {
    call.operands.push_back(Expression::literal(Value::int32(HyperLogLog::default_log2m)));
  }
  return counts_rows(call, semantics) ? Expression::count_rows() : call;
}

bool reads_nulls_as_defaults(const Expression& call) {
  const AggregateSpelling spelling = read_aggregate_name(call.name);
  const unsigned traits = spelling.function->traits;
  return (traits & AggregateFunction::nulls_as_defaults) != 0 ||
         (spelling.has_mv_suffix && (traits & AggregateFunction::mv_nulls_as_defaults) != 0);
}

bool is_aggregate(const Expression& expression) {
  const Expression& call = is_filtered_call(expression) ? expression.operands[0] : expression;
  return call.is_function() && is_aggregate_name(call.name);
}

bool is_aggregate_name(std::string_view name) {
  return !name.empty() && read_aggregate_name(name).function != nullptr;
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
