#include "broker/bind/multi_stage/typing.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "broker/base/containers.h"

namespace cuvee {
namespace {

bool is_real_type(Type type) { return type == Type::float32 || type == Type::float64; }

QueryResult<Term> arithmetic_call(Op op, std::vector<Term> operands) {
  const auto count_of = [&](Type type) { return std::ranges::count(operands, type, &Term::type); };
  if (operands.size() != 2 || count_of(Type::boolean) + count_of(Type::bytes) > 0 ||
      std::ranges::any_of(operands, is_array, &Term::type)) {
    return cannot_apply(traits_of(op).symbol, operands);
  }
  if (op != Op::mod) {
    CUVEE_ASSIGN(std::optional<Term> exact, exact_arithmetic(op, operands[0], operands[1]));
    if (exact) {
      return *std::move(exact);
    }
  }
  const bool divides = op == Op::divide || op == Op::mod;
  const bool is_time = count_of(Type::timestamp) == 2 && (op == Op::plus || op == Op::minus);
  for (Term& operand : operands) {
    const bool as_real = is_character_type(operand.type) ||
                         (operand.type == Type::decimal &&
                          (divides || std::ranges::any_of(operands, is_real_type, &Term::type)));
    const Type own = operand.type == Type::unknown ? Type::int32 : operand.type;
    const Type type = as_real ? Type::float64 : (own == Type::timestamp ? Type::int64 : own);
    CUVEE_ASSIGN(operand, cast_term(std::move(operand), type));
  }
  Type result = common_type(operands[0].type, operands[1].type).value_or(Type::float64);
  if (op == Op::mod) {
    result = is_whole_type(result) ? operands[1].type : Type::float64;
  }
  CUVEE_ASSIGN(Term call, library_call(op, std::move(operands)));
  return cast_term(std::move(call),
                   is_time ? Type::timestamp : (result == Type::decimal ? Type::float64 : result));
}

/// The functions that give one of their operands, all of which must then have one type.
QueryResult<Term> choice_call(const Callee& callee, std::vector<Term> operands) {
  std::vector<Term*> choices;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    Term& operand = operands[index];
    if (!callee.is(Op::case_when) || index % 2 == 1 || index + 1 == operands.size()) {
      choices.push_back(&operand);
    } else if (operand.type != Type::boolean && operand.type != Type::unknown) {
      return invalid_query("WHEN must be followed by a condition");
    }
  }
  if (callee.is(Op::coalesce) && std::ranges::any_of(operands, is_character_type, &Term::type) &&
      std::ranges::any_of(operands, is_numeric, &Term::type)) {
    return cannot_apply(callee.spelling(), operands);
  }
  CUVEE_TRY(unify(choices, callee.spelling()));
  const Type type = choices.empty() ? Type::unknown : choices[0]->type;
  if (type == Type::unknown && !choices.empty()) {
    return Term{};
  }
  if (callee.is("arrayvalueconstructor")) {
    return library_call(callee, std::move(operands));
  }
  const bool is_decimal = !choices.empty() && choices[0]->is_decimal;
  CUVEE_ASSIGN(Term call, library_call(callee, operands));
  CUVEE_ASSIGN(call, cast_term(std::move(call), type));
  call.is_decimal = is_decimal;
  if (std::ranges::any_of(choices,
                          [](const Term* choice) { return choice->unrounded.has_value(); })) {
    for (Term* choice : choices) {
      CUVEE_ASSIGN(*choice, exact_form(std::move(*choice)));
    }
    CUVEE_ASSIGN(Term exact, library_call(callee, std::move(operands)));
    call.unrounded = std::move(exact.expression);
  }
  return call;
}

QueryResult<Term> null_if(Term value, Term other) {
  CUVEE_ASSIGN(Term same, comparison_call(Op::equals, {value, std::move(other)}));
  return choice_call(Op::case_when, {std::move(same), Term{}, std::move(value)});
}

/// A DOUBLE cannot hold every LONG or BIG_DECIMAL.
QueryResult<Term> exact_absolute(Term value) {
  const Term zero = Term::of(Value::int32(0));
  CUVEE_ASSIGN(Term is_negative, comparison_call(Op::less, {value, zero}));
  CUVEE_ASSIGN(Term negated, arithmetic_call(Op::minus, {zero, value}));
  return choice_call(Op::case_when, {std::move(is_negative), std::move(negated), std::move(value)});
}

/// The result type that the dialect declares, where it may differ from the library's.
std::optional<Type> declared_result(const Callee& callee, std::span<const Term> operands) {
  if (callee.is("abs", "floor", "ceil", "sign", "truncate") && !operands.empty() &&
      is_numeric(operands[0].type)) {
    return operands[0].type;
  }
  if (callee.is("extract", "year", "yearofweek", "yow", "quarter", "month", "monthofyear", "week",
                "weekofyear", "dayofyear", "doy", "dayofmonth", "day", "dayofweek", "dow", "hour",
                "minute", "second", "millisecond")) {
    return Type::int64;
  }
  if (callee.is("least", "greatest") &&
      std::ranges::count(operands, Type::timestamp, &Term::type) > 0) {
    return Type::float64;
  }
  if (callee.is("now", "fromdatetime", "timestampadd")) {
    return Type::timestamp;
  }
  return callee.is("timestampdiff") ? std::optional(Type::int32) : std::nullopt;
}

}  // namespace

Term Term::of(Value value) {
  const Type type = value.type();
  return {Expression::literal(std::move(value)), type};
}

Term Term::of(const Definition& column) {
  return {Expression::identifier(column.name), column.type};
}

std::size_t count_terms(const Term& term) {
  return std::max(count_terms(term.expression), term.unrounded ? count_terms(*term.unrounded) : 0);
}

QueryError invalid_query(std::string_view detail) {
  return named_error(ErrorCode::query_validation, detail);
}

QueryError cannot_apply(std::string_view name, std::span<const Term> operands) {
  const auto types = transformed(operands.first(std::min<std::size_t>(operands.size(), 5)),
                                 [](const Term& operand) { return to_string(operand.type); });
  return invalid_query(
      fmt::format("Cannot apply '{}' to arguments of type {}", name, fmt::join(types, ", ")));
}

std::optional<Type> common_type(Type first, Type second) {
  if (first == second || first == Type::unknown || second == Type::unknown) {
    return first == Type::unknown ? second : first;
  }
  const auto has = [&](Type type) { return first == type || second == type; };
  if (is_array(first) && is_array(second)) {
    const std::optional<Type> element = common_type(element_type(first), element_type(second));
    return element ? array_type(*element) : std::nullopt;
  }
  if (is_array(first) || is_array(second) || has(Type::bytes)) {
    return std::nullopt;
  }
  if (is_character_type(first) || is_character_type(second)) {
    return Type::string;
  }
  if (is_numeric(first) && is_numeric(second)) {
    const bool has_real = is_real_type(first) || is_real_type(second);
    return has(Type::decimal) && has_real ? Type::float64 : std::max(first, second);
  }
  if (has(Type::timestamp) && (is_whole_type(first) || is_whole_type(second))) {
    return Type::timestamp;
  }
  return std::nullopt;
}

QueryResult<Term> cast_term(Term term, Type type) {
  if (term.type == type) {
    return term;
  }
  if (term.expression.is_literal() && term.expression.value.is_null()) {
    return Term::of(Value::null(type));
  }
  if (term.unrounded && (type == Type::decimal || is_whole_type(type))) {
    return cast_term({*std::move(term.unrounded), Type::decimal}, type);
  }
  Term name = Term::of(Value::string(std::string(to_string(element_type(type)))));
  return library_call(Op::cast, {std::move(term), std::move(name)});
}

QueryStatus unify(std::span<Term* const> terms, std::string_view construct) {
  Type type = Type::unknown;
  for (const Term* term : terms) {
    const std::optional<Type> common = common_type(type, term->type);
    if (!common) {
      return invalid_query(fmt::format("Type mismatch in {}: {} and {}", construct, to_string(type),
                                       to_string(term->type)));
    }
    type = *common;
  }
  const auto has = [&](auto test) {
    return std::ranges::any_of(terms, [&](const Term* term) { return test(*term); });
  };
  const bool is_exact = type == Type::float64 && !has(is_approximate);
  if (is_exact && has([](const Term& term) { return term.type == Type::decimal; })) {
    type = Type::decimal;
  }
  for (Term* term : terms) {
    CUVEE_ASSIGN(*term, cast_term(std::move(*term), type));
    term->is_decimal = is_exact && type == Type::float64;
    if (!term->is_decimal) {
      term->unrounded.reset();
    }
  }
  return {};
}

Layout layout_of_terms(std::span<const Term> terms) {
  Layout layout;
  for (const Term& term : terms) {
    if (!term.expression.is_literal()) {
      layout.add(term.expression, term.type);
    }
  }
  return layout;
}

std::vector<Expression> expressions_of(std::vector<Term> terms) {
  return transformed(terms, [](Term& term) { return std::move(term.expression); });
}

QueryResult<Term> library_call(Callee callee, std::vector<Term> operands) {
  const Layout layout = layout_of_terms(operands);
  Semantics semantics = relational_semantics;
  for (const Term& operand : operands) {
    semantics.zone = operand.zone.is_utc() ? semantics.zone : operand.zone;
  }
  Expression call = Expression::call(std::move(callee), expressions_of(std::move(operands)));
  CUVEE_ASSIGN(const Evaluator evaluator, Evaluator::compile(call, layout, semantics));
  if (layout.columns.empty()) {
    const QueryResult<Column> value = evaluator.evaluate(one_row_batch());
    if (!value) {
      return invalid_query(value.error().message);
    }
    Term folded = Term::of(value->is_null(0) ? Value::null(value->type()) : value->value(0));
    folded.zone = semantics.zone;
    return folded;
  }
  return Term{std::move(call), evaluator.type()};
}

QueryResult<Term> scalar_call(Callee callee, std::vector<Term> operands) {
  static constexpr std::pair<std::string_view, Op> synonyms[] = {
      {"add", Op::plus}, {"sub", Op::minus}, {"mult", Op::times}};
  for (const auto& [synonym, op] : synonyms) {
    if (callee.is(synonym)) {
      callee = op;
    }
  }
  if (is_comparison(callee.op) || callee.is(OpFamily::distinctness)) {
    return comparison_call(callee.op, std::move(operands));
  }
  if (callee.is(OpFamily::arithmetic)) {
    return arithmetic_call(callee.op, std::move(operands));
  }
  if (callee.is(Op::case_when, Op::coalesce, "arrayvalueconstructor")) {
    return choice_call(callee, std::move(operands));
  }
  if (callee.is("nullif") && operands.size() == 2) {
    return null_if(std::move(operands[0]), std::move(operands[1]));
  }
  if (operands.size() == 1 && is_whole_type(operands[0].type) &&
      callee.is("abs", "floor", "ceil")) {
    return callee.is("abs") ? exact_absolute(std::move(operands[0])) : std::move(operands[0]);
  }
  if (callee.is("abs") && operands.size() == 1 && needs_decimals(operands)) {
    return exact_absolute(std::move(operands[0]));
  }
  if (operands.size() == 1 && operands[0].is_never_null && callee.is(OpFamily::null_test)) {
    return Term::of(Value::boolean(callee.is(Op::is_not_null)));
  }
  for (Term& operand : operands) {
    if (callee.name.starts_with("concat") &&
        (operand.type == Type::boolean || operand.type == Type::timestamp)) {
      CUVEE_ASSIGN(operand, cast_term(std::move(operand), Type::string));
    }
  }
  if (callee.is("div") && !operands.empty()) {
    CUVEE_ASSIGN(operands[0], cast_term(std::move(operands[0]), Type::float64));
  }
  const std::optional<Type> declared = declared_result(callee, operands);
  CUVEE_ASSIGN(Term call, library_call(std::move(callee), std::move(operands)));
  return declared ? cast_term(std::move(call), *declared) : std::move(call);
}

}  // namespace cuvee
