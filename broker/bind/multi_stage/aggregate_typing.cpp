#include <algorithm>

#include <fmt/format.h>

#include "broker/base/text.h"
#include "broker/bind/multi_stage/typing.h"
#include "broker/compute/aggregates/aggregate.h"

namespace cuvee {
namespace {

/// The library's aggregate that gives the dialect's answer exactly.
struct Lowering {
  std::string function;
  std::optional<Type> argument = {};  ///< To cast the first operand to.
  std::optional<Type> result = {};
};

Lowering lower_extreme(const std::string& name, Type type) {
  if (type == Type::int64 || type == Type::timestamp) {
    return {name + "long", Type::int64, type};
  }
  if (storage_of(type) == Storage::text) {
    const Type text = type == Type::json ? Type::string : type;
    return {name + "string", text, text};
  }
  return {name, type == Type::unknown ? Type::int32 : type, type};
}

Lowering lower_sum(Type type) {
  if (is_whole_type(type)) {
    return {"sumlong"};
  }
  if (type == Type::decimal) {
    return {"sumprecision", {}, type};
  }
  return {"sum", {}, type == Type::float32 ? type : Type::float64};
}

Lowering lower_aggregate(const std::string& name, Type type) {
  const bool is_whole = is_whole_type(element_type(type));
  if (name == "min" || name == "max") {
    return lower_extreme(name, type);
  }
  if (name == "sum") {
    return lower_sum(type);
  }
  if (name == "sumprecision") {
    return {name, {}, Type::decimal};
  }
  if (name == "distinctsum") {
    return {name, {}, is_whole ? Type::int64 : element_type(type)};
  }
  if (name == "distinctcount") {
    // A set of decimals has no wire form.
    return {name, type == Type::decimal ? Type::string : type, Type::int64};
  }
  if (name.starts_with("distinctcountbitmap") || name == "distinctcountmv" ||
      name == "distinctcountsmarthll") {
    return {name, {}, Type::int64};
  }
  const bool keeps_type = (name == "avg" && type == Type::decimal) ||
                          ((name == "percentile" || name == "mode") && type <= Type::timestamp);
  return {name, {}, keeps_type ? std::optional(type) : std::nullopt};
}

QueryResult<std::int64_t> whole_literal(const Term& term, std::string_view function,
                                        std::int64_t least) {
  if (!term.expression.is_literal() || !is_whole_type(term.type) ||
      term.expression.value.is_null() || term.expression.value.as_integer() < least) {
    return invalid_query(
        fmt::format("{} needs a whole number of at least {}", to_upper(function), least));
  }
  return term.expression.value.as_integer();
}

/// Gives lag(value, distance, default) or lead, with all three.
QueryResult<Term> neighbour_call(std::string name, std::vector<Term> operands) {
  if (operands.size() == 1) {
    operands.push_back(Term::of(Value::int32(1)));
  }
  operands.resize(3);
  CUVEE_TRY(whole_literal(operands[1], name, 0));
  const Type type = operands[0].type;
  if (!common_type(type, operands[2].type)) {
    return invalid_query(fmt::format("The default of {} does not fit its value", to_upper(name)));
  }
  CUVEE_ASSIGN(operands[2], cast_term(std::move(operands[2]), type));
  return Term{Expression::call(name, expressions_of(std::move(operands))), type};
}

struct WindowSignature {
  std::string_view name;
  std::size_t operands_min;
  std::size_t operands_max;
};

const WindowSignature* find_window_function(std::string_view name) {
  static constexpr WindowSignature functions[] = {
      {"rownumber", 0, 0}, {"rank", 0, 0}, {"denserank", 0, 0},  {"ntile", 1, 1},
      {"lag", 1, 3},       {"lead", 1, 3}, {"firstvalue", 1, 1}, {"lastvalue", 1, 1}};
  const auto* found = std::ranges::find(functions, name, &WindowSignature::name);
  return found == std::end(functions) ? nullptr : found;
}

}  // namespace

QueryResult<Term> aggregate_call(std::string name, bool distinct, std::vector<Term> operands,
                                 const CallPlacer& place) {
  if (name == "count" && operands.size() == 1 && !distinct) {
    const Expression& counted = operands[0].expression;
    if (counted.is_literal() && !counted.value.is_null()) {
      operands.clear();
    } else if (counted.is_literal() || is_array(operands[0].type)) {
      // The library counts every row for a literal, and every element of an array.
      CUVEE_ASSIGN(Term is_there, library_call(Op::is_not_null, std::move(operands)));
      operands = {Term{
          Expression::call(Op::case_when,
                           {std::move(is_there.expression), Expression::literal(Value::int32(1)),
                            Expression::literal(Value::null(Type::int32))}),
          Type::int32}};
    }
  }
  if (operands.empty()) {
    if (name != "count" || distinct) {
      return invalid_query(fmt::format("{} needs an argument", to_upper(name)));
    }
    return place({Expression::count_rows(), Type::int64});
  }
  if (is_array(operands[0].type) && (name == "sum" || name == "min" || name == "max" ||
                                     name == "avg" || name == "count" || name == "percentile")) {
    return invalid_query(fmt::format("Cannot apply '{}' to an array; use {}MV", to_upper(name),
                                     to_upper(distinct ? "distinct" + name : name)));
  }
  if (distinct && name != "min" && name != "max") {
    if (!is_aggregate_name("distinct" + name) || operands.size() > 1) {
      return invalid_query(fmt::format("{}(DISTINCT ...) of {} arguments is not supported",
                                       to_upper(name), operands.size()));
    }
    name.insert(0, "distinct");
  }
  // Only the single-stage dialect has these forms.
  if (name.find_first_of("0123456789") != std::string::npos ||
      (operands.size() > 1 && (name == "mode" || name == "sumprecision")) ||
      (operands.size() > 2 && name == "listagg")) {
    return invalid_query(
        fmt::format("The multi-stage dialect has no function {} that takes {} argument{}", name,
                    operands.size(), operands.size() == 1 ? "" : "s"));
  }
  if (name == "distinctcountsmarthll" && operands.size() == 2) {
    operands.pop_back();  // It only says how soon, and how coarsely, the count may be estimated.
  }
  Lowering lowering = lower_aggregate(name, operands[0].type);
  if (lowering.argument) {
    CUVEE_ASSIGN(operands[0], cast_term(std::move(operands[0]), *lowering.argument));
  }
  const Layout layout = layout_of_terms(operands);
  Expression call = Expression::call(lowering.function, expressions_of(std::move(operands)));
  if (!is_aggregate(call)) {
    return invalid_query(fmt::format("Unsupported function: {}", call.name));
  }
  CUVEE_ASSIGN(const Aggregate aggregate, Aggregate::compile(call, layout, relational_semantics));
  CUVEE_ASSIGN(Term column, place({std::move(call), aggregate.final_type}));
  const bool converts = lowering.result && lowering.result != Type::unknown;
  return converts ? cast_term(std::move(column), *lowering.result) : std::move(column);
}

QueryResult<Term> table_aggregate_call(std::string name, bool distinct, std::vector<Term> operands,
                                       const CallPlacer& place) {
  if ((name != "sum" && name != "avg") || distinct || operands.size() != 1 ||
      !operands[0].expression.is_call(Op::divide) ||
      storage_of(operands[0].type) != Storage::integer) {
    return aggregate_call(std::move(name), distinct, std::move(operands), place);
  }
  Expression& dividend = operands[0].expression.operands[0];
  dividend = Expression::cast(std::move(dividend), Type::float64);
  operands[0].type = Type::float64;
  CUVEE_ASSIGN(Term sum, aggregate_call("sum", false, operands, place));
  CUVEE_ASSIGN(sum, cast_term(std::move(sum), Type::int64));
  if (name == "sum") {
    return sum;
  }
  CUVEE_ASSIGN(Term count, aggregate_call("count", false, std::move(operands), place));
  return scalar_call("div", {std::move(sum), std::move(count)});
}

bool is_window_function(std::string_view name) { return find_window_function(name) != nullptr; }

QueryResult<Term> window_call(std::string name, std::vector<Term> operands) {
  const WindowSignature& function = *find_window_function(name);
  if (operands.size() < function.operands_min || operands.size() > function.operands_max) {
    return invalid_query(
        fmt::format("Function {} does not take {} arguments", name, operands.size()));
  }
  if (name == "lag" || name == "lead") {
    return neighbour_call(std::move(name), std::move(operands));
  }
  if (name == "ntile") {
    CUVEE_TRY(whole_literal(operands[0], name, 1));
  }
  const Type type = name.ends_with("value") ? operands[0].type : Type::int64;
  return Term{Expression::call(name, expressions_of(std::move(operands))), type};
}

}  // namespace cuvee
