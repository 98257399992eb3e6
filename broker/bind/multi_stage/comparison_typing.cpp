#include "broker/bind/multi_stage/typing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace cuvee {
namespace {

bool is_given_literal(const Term& term) {
  return term.expression.is_literal() && !term.expression.value.is_null();
}

bool are_of_one_family(Type left, Type right) {
  const auto has = [&](Type type) { return left == type || right == type; };
  if (is_array(left) || is_array(right)) {
    return false;
  }
  if (left == right || has(Type::unknown) || (is_numeric(left) && is_numeric(right))) {
    return true;
  }
  return !has(Type::bytes) && (is_character_type(left) || is_character_type(right));
}

/// An operator between two values also takes a TIMESTAMP with an integer, and = and <> a BOOLEAN
/// with a number.
bool converts_for(Op op, Type left, Type right) {
  const Type other = is_numeric(left) ? right : left;
  const Type number = is_numeric(left) ? left : right;
  return (other == Type::timestamp && is_whole_type(number)) ||
         (other == Type::boolean && is_numeric(number) &&
          traits_of(op).family == OpFamily::equality);
}

QueryStatus check_comparable(Op op, std::span<const Term> operands) {
  const bool is_list = traits_of(op).family == OpFamily::membership;
  for (std::size_t index = 1; index < operands.size(); ++index) {
    const Type left = operands[is_list ? 0 : index - 1].type;
    const Type right = operands[index].type;
    if (!are_of_one_family(left, right) &&
        (is_list || op == Op::between || !converts_for(op, left, right))) {
      return cannot_apply(traits_of(op).symbol, operands);
    }
  }
  return {};
}

/// Whether the term is a DOUBLE literal so large that several LONGs round to it.
bool is_coarse_literal(const Term& term) {
  return is_given_literal(term) && term.type == Type::float64 &&
         std::abs(term.expression.value.as_real()) >= 0x1p53;
}

/// Brings `term` to where comparing it with `other` means what SQL says. A column of numbers is
/// left as it is if it needs no cast, so that a server can use its index.
QueryResult<Term> fit_for_comparison(Term term, const Term& other) {
  const bool is_literal = is_given_literal(term);
  if (is_character_type(term.type) && !is_character_type(other.type) &&
      other.type != Type::unknown) {
    const bool has_fraction =
        is_literal && term.expression.value.as_text().find('.') != std::string::npos;
    const Type wide = has_fraction ? Type::float64 : Type::int64;
    return cast_term(std::move(term), is_whole_type(other.type) ? wide : other.type);
  }
  if (is_literal && is_numeric(term.type) && other.type == Type::boolean) {
    // To Pinot, every number but 1 is false here.
    return Term::of(Value::boolean(term.expression.value.to_double() == 1));
  }
  if (term.type == Type::boolean && is_numeric(other.type) && !is_given_literal(other)) {
    return cast_term(std::move(term), Type::int32);
  }
  if (is_literal && is_numeric(term.type) && !is_approximate(term) && other.type == Type::float32 &&
      std::abs(term.expression.value.to_double()) <= std::numeric_limits<float>::max()) {
    return cast_term(std::move(term), other.type);
  }
  return term;
}

/// Exact numbers are compared exactly, and beside a DOUBLE as DOUBLEs. A server would read a
/// literal in the type of the other side instead, so the casts are written out.
QueryStatus fit_numbers(std::span<Term> operands) {
  const auto has = [&](auto test) { return std::ranges::any_of(operands, test); };
  const bool has_long = has([](const Term& term) { return term.type == Type::int64; });
  if (!has(is_approximate)) {
    if (needs_decimals(operands) || (has_long && has(is_coarse_literal))) {
      for (Term& term : operands) {
        CUVEE_ASSIGN(term, exact_form(std::move(term)));
      }
    }
    return {};
  }
  const bool has_coarse = has(is_coarse_literal);
  const bool has_double_literal =
      has([](const Term& term) { return term.type == Type::float64 && is_given_literal(term); });
  for (Term& term : operands) {
    if (term.type == Type::decimal || (term.type == Type::int64 && has_coarse) ||
        (term.type == Type::float32 && has_double_literal)) {
      CUVEE_ASSIGN(term, cast_term(std::move(term), Type::float64));
    }
  }
  return {};
}

}  // namespace

QueryResult<Term> comparison_call(Op op, std::vector<Term> operands) {
  CUVEE_TRY(check_comparable(op, operands));
  for (std::size_t index = operands.size(); index-- > 0 && operands.size() > 1;) {
    CUVEE_ASSIGN(operands[index],
                 fit_for_comparison(std::move(operands[index]), operands[index == 0 ? 1 : 0]));
  }
  CUVEE_TRY(fit_numbers(operands));
  return library_call(op, std::move(operands));
}

QueryStatus check_same_family(std::string_view name, const Term& left, const Term& right) {
  if (!are_of_one_family(left.type, right.type)) {
    return cannot_apply(name, std::array{left, right});
  }
  return {};
}

}  // namespace cuvee
