#include "broker/bind/multi_stage/term_binder.h"

#include <fmt/format.h>

#include "broker/base/text.h"
#include "broker/bind/multi_stage/stored_nulls.h"
#include "broker/bind/multi_stage/typing.h"
#include "broker/bind/resolver.h"
#include "broker/compute/aggregates/aggregate.h"
#include "broker/sql/errors.h"

namespace cuvee {
namespace {

/// Pinot holds an exact number of more digits than this as a BIG_DECIMAL, and others as a DOUBLE.
constexpr std::size_t real_digits_max = 30;

/// A literal such as 1.50, as a BIG_DECIMAL. One with an exponent is a DOUBLE to SQL.
std::optional<Term> written_decimal(const ast::Node& node) {
  if (node.kind != ast::Node::Kind::literal || node.value.type() != Type::float64 ||
      node.name.find_first_of("eE") != std::string::npos) {
    return std::nullopt;
  }
  const Result<Decimal> exact = Decimal::parse(node.name);
  return exact ? std::optional(Term::of(Value::decimal(*exact))) : std::nullopt;
}

QueryResult<Term> bind_literal(const ast::Node& node) {
  std::optional<Term> exact = written_decimal(node);
  if (!exact) {
    return Term::of(node.value);
  }
  return node.name.size() > real_digits_max + 1 ? *std::move(exact)
                                                : shown_as_double(*std::move(exact));
}

/// Whether the operand is a literal such as 1.5, which Pinot's planner takes for a DECIMAL of so
/// few digits that an INT holds them.
bool is_short_decimal_literal(const ast::Node& node) {
  return node.value.type() == Type::float64 && node.name.size() <= 10 &&
         node.name.find_first_of("eE") == std::string::npos;
}

/// The type that Pinot gives DECIMAL(precision, scale), of which `size` is the part in brackets.
std::string_view sized_decimal_type(const std::string& size) {
  const std::vector<std::string> parts = split(size, ',');
  const Result<Value> precision = parse_value(Type::int32, parts.empty() ? "" : parts[0]);
  if (!precision) {
    return "DECIMAL";
  }
  if (parts.size() > 1 && parts[1] != "0") {
    return std::cmp_less_equal(precision->as_integer(), real_digits_max) ? "DOUBLE" : "DECIMAL";
  }
  if (precision->as_integer() <= 9) {
    return "INT";
  }
  return precision->as_integer() <= 18 ? "LONG" : "DECIMAL";
}

QueryResult<Term> written_cast(const ast::Node& node, std::vector<Term> operands) {
  const ast::Node& type = node.operands[1];
  Term& value = operands[0];
  if (type.value == Value::string("JSON") || (is_array(value.type) && type.qualifier.empty())) {
    return not_supported(
        fmt::format("A cast of {} to {}", to_string(value.type), to_string(type.value)),
        node.position);
  }
  if (std::optional<Term> exact = written_decimal(node.operands[0])) {
    value = *std::move(exact);
  } else if (value.unrounded && type.value != Value::string("DOUBLE")) {
    CUVEE_ASSIGN(value, exact_form(std::move(value)));
  }
  if (type.value == Value::string("DECIMAL")) {
    const std::string_view held = sized_decimal_type(type.name);
    if (held == "DOUBLE" && value.expression.is_literal() && !is_approximate(value)) {
      CUVEE_ASSIGN(Term exact, cast_term(std::move(value), Type::decimal));
      return shown_as_double(std::move(exact));
    }
    operands[1] = Term::of(Value::string(std::string(held)));
  }
  return scalar_call(Op::cast, std::move(operands));
}

QueryResult<Term> either_way_between(std::vector<Term> operands) {
  CUVEE_ASSIGN(Term upward, scalar_call(Op::between, operands));
  std::swap(operands[1], operands[2]);
  CUVEE_ASSIGN(Term downward, scalar_call(Op::between, std::move(operands)));
  return scalar_call(Op::logical_or, {std::move(upward), std::move(downward)});
}

/// Rows are ordered by their first field that differs.
QueryResult<Term> compare_fields(Op op, std::span<const Term> left, std::span<const Term> right) {
  CUVEE_TRY(check_same_family(traits_of(op).symbol, left[0], right[0]));
  if (left.size() == 1) {
    return scalar_call(op, {left[0], right[0]});
  }
  CUVEE_ASSIGN(Term rest, compare_fields(op, left.subspan(1), right.subspan(1)));
  const bool differs = op == Op::not_equals;
  CUVEE_ASSIGN(Term first, scalar_call(differs ? op : Op::equals, {left[0], right[0]}));
  CUVEE_ASSIGN(Term both, scalar_call(differs ? Op::logical_or : Op::logical_and,
                                      {std::move(first), std::move(rest)}));
  if (traits_of(op).family == OpFamily::equality) {
    return both;
  }
  CUVEE_ASSIGN(Term decides, scalar_call(traits_of(op).strict, {left[0], right[0]}));
  return scalar_call(Op::logical_or, {std::move(decides), std::move(both)});
}

}  // namespace

void add_output_name(const OutputColumn& output, OutputNames& names) {
  std::optional<Term>& term = names.try_emplace(to_lower(output.name), output.term).first->second;
  if (term && term->expression != output.term.expression) {
    term.reset();
  }
}

QueryResult<Term> TermBinder::bind(const ast::Node& node, const Clause& clause) {
  CUVEE_TRY(binding_.terms.spend(count_terms(node.value), node.position));
  switch (node.kind) {
    case ast::Node::Kind::literal: {
      CUVEE_ASSIGN(Term literal, bind_literal(node));
      literal.zone = binding_.zone;
      return literal;
    }
    case ast::Node::Kind::column:
      return bind_column(node, clause);
    case ast::Node::Kind::star:
      return invalid_at("A * stands only in the select list or in COUNT(*), not", node.position);
    case ast::Node::Kind::subquery:
      return bind_scalar_subquery(node);
    case ast::Node::Kind::call:
      break;
  }
  CUVEE_TRY(binding_.descend(node.position));
  QueryResult<Term> call = bind_call(node, clause);
  binding_.ascend();
  if (call) {
    call->zone = binding_.zone;
    CUVEE_TRY(binding_.terms.spend(count_terms(call->expression.value) - 1, node.position));
  }
  return call;
}

QueryResult<std::vector<Term>> TermBinder::bind_all(std::span<const ast::Node> nodes,
                                                    const Clause& clause) {
  std::vector<Term> terms;
  terms.reserve(nodes.size());
  for (const ast::Node& node : nodes) {
    CUVEE_ASSIGN(terms.emplace_back(), bind(node, clause));
  }
  return terms;
}

QueryResult<Expression> TermBinder::bind_condition(const ast::Node& node, const Clause& clause) {
  CUVEE_ASSIGN(Term term, bind(node, clause));
  if (term.type != Type::boolean && term.type != Type::unknown) {
    return invalid_at(fmt::format("{} clause must be a condition", clause.name), node.position);
  }
  CUVEE_ASSIGN(term, cast_term(std::move(term), Type::boolean));
  return std::move(term.expression);
}

QueryResult<std::vector<SortKey>> TermBinder::bind_order(std::span<const ast::OrderItem> items,
                                                         const Clause& clause,
                                                         std::span<const OutputColumn> ordinals) {
  std::vector<SortKey> keys;
  for (const ast::OrderItem& item : items) {
    const OutputColumn* numbered = nullptr;
    if (!ordinals.empty()) {
      CUVEE_ASSIGN(numbered, find_ordinal(item.expression, ordinals, binding_));
    }
    CUVEE_ASSIGN(Term term, numbered != nullptr ? numbered->term : bind(item.expression, clause));
    keys.push_back(
        {std::move(term.expression), item.descending, item.nulls_last.value_or(!item.descending)});
  }
  return without_redundant_keys(std::move(keys));
}

QueryResult<Term> TermBinder::bind_column(const ast::Node& node, const Clause& clause) {
  const Term* found = nullptr;
  if (clause.aliases != nullptr && node.qualifier.empty()) {
    if (const auto alias = clause.aliases->find(to_lower(node.name));
        alias != clause.aliases->end()) {
      const std::optional<Term>& term = alias->second;
      if (!term) {
        return invalid_at(fmt::format("Column '{}' is ambiguous", node.name), node.position);
      }
      found = &*term;
    }
  }
  if (found == nullptr) {
    CUVEE_ASSIGN(const ScopeColumn* column, scope_.find(node));
    found = &column->term;
  }
  CUVEE_TRY(binding_.terms.spend(count_terms(*found) - 1, node.position));
  return *found;
}

QueryResult<Term> TermBinder::bind_call(const ast::Node& node, const Clause& clause) {
  if (node.window) {
    return bind_windowed(node, clause);
  }
  Callee callee = callee_of(node);
  if (callee.is(Op::filter) || is_aggregate_name(callee.name)) {
    return bind_grouped(node, clause);
  }
  if (is_window_function(callee.name) || node.ignores_nulls) {
    return invalid_at(fmt::format("{} needs OVER", to_upper(node.name)), node.position);
  }
  if (node.distinct) {
    return invalid_at(fmt::format("Function {} does not take DISTINCT", callee.spelling()),
                      node.position);
  }
  const auto ends_in_subquery = [](const ast::Node& call) {
    return !call.operands.empty() && call.operands.back().kind == ast::Node::Kind::subquery;
  };
  if (callee.is(Op::exists) && node.operands.size() == 1 && ends_in_subquery(node)) {
    return bind_exists(node);
  }
  if (callee.is(OpFamily::membership) && node.operands.size() == 2 && ends_in_subquery(node)) {
    CUVEE_ASSIGN(Term found, bind_quantified(node, Op::equals, false, clause));
    return callee.is(Op::in) ? std::move(found) : library_call(Op::logical_not, {std::move(found)});
  }
  if (callee.is(Op::some, Op::all) && node.operands.size() == 1 && node.operands[0].is_infix &&
      ends_in_subquery(node.operands[0])) {
    return bind_quantified(node.operands[0], callee_of(node.operands[0]), callee.is(Op::all),
                           clause);
  }
  if (node.is_infix && node.operands[0].op == Op::row) {
    return bind_row_comparison(node, clause);
  }
  return bind_scalar_call(node, std::move(callee), clause);
}

QueryResult<Term> TermBinder::bind_scalar_call(const ast::Node& node, Callee callee,
                                               const Clause& clause) {
  if (callee.is(array_to_mv)) {
    const bool is_column =
        node.operands.size() == 1 && node.operands[0].kind == ast::Node::Kind::column;
    CUVEE_ASSIGN(const ScopeColumn* column, is_column ? scope_.find(node.operands[0])
                                                      : QueryResult<const ScopeColumn*>(nullptr));
    if (column == nullptr || !column->elements) {
      return not_supported("ARRAY_TO_MV of anything but a table's multi-value column",
                           node.position);
    }
    return *column->elements;
  }
  CUVEE_ASSIGN(std::vector<Term> operands, bind_all(node.operands, clause));
  // These three functions are bound to expressions that repeat an operand.
  if (callee.is(Op::between_symmetric, "nullif", "abs")) {
    for (const Term& operand : operands) {
      CUVEE_TRY(binding_.terms.spend(2 * count_terms(operand), node.position));
    }
  }
  if (callee.is(Op::between_symmetric) && operands.size() == 3) {
    return either_way_between(std::move(operands));
  }
  if (callee.is(Op::cast) && operands.size() == 2) {
    return written_cast(node, std::move(operands));
  }
  if (callee.is("ceil", "floor") && operands.size() == 1 &&
      is_short_decimal_literal(node.operands[0])) {
    CUVEE_ASSIGN(Term whole, scalar_call(std::move(callee), std::move(operands)));
    return cast_term(std::move(whole), Type::int32);
  }
  CUVEE_ASSIGN(Term call, scalar_call(callee.is(Op::divide) && !node.is_infix ? Callee("div")
                                                                              : std::move(callee),
                                      std::move(operands)));
  return binding_.null_handling ? std::move(call) : seeing_stored_nulls(std::move(call));
}

QueryResult<Term> TermBinder::bind_row_comparison(const ast::Node& node, const Clause& clause) {
  const bool is_list = traits_of(node.op).family == OpFamily::membership;
  const std::size_t width = node.operands[0].operands.size();
  if (!is_comparison(node.op) || node.op == Op::between || width == 0 || width > 32) {
    return not_supported("This use of a row of values", node.position);
  }
  std::vector<Term> outcomes;
  for (const ast::Node& other : std::span(node.operands).subspan(1)) {
    if (other.op != Op::row || other.operands.size() != width) {
      return invalid_at("Rows that are compared must have the same number of values",
                        other.position);
    }
    CUVEE_ASSIGN(const std::vector<Term> left, bind_all(node.operands[0].operands, clause));
    CUVEE_ASSIGN(const std::vector<Term> right, bind_all(other.operands, clause));
    CUVEE_ASSIGN(outcomes.emplace_back(),
                 compare_fields(is_list ? Op::equals : node.op, left, right));
    CUVEE_TRY(binding_.terms.spend(count_terms(outcomes.back().expression), node.position));
  }
  CUVEE_ASSIGN(Term any, outcomes.size() == 1 ? std::move(outcomes[0])
                                              : scalar_call(Op::logical_or, std::move(outcomes)));
  return node.op == Op::not_in ? scalar_call(Op::logical_not, {std::move(any)}) : std::move(any);
}

}  // namespace cuvee
