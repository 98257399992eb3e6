#include "broker/bind/multi_stage/typing.h"

#include <algorithm>

namespace cuvee {
namespace {

bool is_exact_number(const Term& term) { return is_numeric(term.type) && !is_approximate(term); }

/// Whether the shortest spelling of the number's DOUBLE is the same number.
bool survives_double(const Decimal& number) {
  const Result<Decimal> held = Decimal::from_double(number.to_double());
  return held && *held == number;
}

/// The value of a literal that is an exact number.
std::optional<Decimal> literal_number(const Term& term) {
  const Expression& exact = term.unrounded ? *term.unrounded : term.expression;
  if (!exact.is_literal() || exact.value.is_null()) {
    return std::nullopt;
  }
  const Result<Decimal> number = Decimal::parse(to_string(exact.value));
  return number ? std::optional(*number) : std::nullopt;
}

/// The exact reciprocal: 0.01 for 100, and nothing for 3.
std::optional<Decimal> exact_reciprocal(const Term& term) {
  constexpr int scale_max = 30;
  const Decimal one(1);
  const std::optional<Decimal> number = literal_number(term);
  if (!number) {
    return std::nullopt;
  }
  const Result<Decimal> reciprocal = one.divided_by(*number, scale_max, Rounding::down);
  const Result<Decimal> product = reciprocal ? reciprocal->times(*number) : reciprocal;
  return product && *product == one ? std::optional(reciprocal->stripped()) : std::nullopt;
}

/// A server reads a literal that is no BIG_DECIMAL through a DOUBLE, so only some can stay so.
QueryResult<Term> decimal_operand(Term term, const Term& other) {
  const std::optional<Decimal> number = literal_number(term);
  if (number && survives_double(*number) && !other.expression.is_literal()) {
    return term;
  }
  return cast_term(std::move(term), Type::decimal);
}

QueryResult<Term> decimal_call(Op op, const Term& left, const Term& right) {
  CUVEE_ASSIGN(Term first, decimal_operand(left, right));
  CUVEE_ASSIGN(Term second, decimal_operand(right, left));
  return library_call(op, {std::move(first), std::move(second)});
}

}  // namespace

bool is_approximate(const Term& term) {
  return (term.type == Type::float32 || term.type == Type::float64) && !term.is_decimal;
}

QueryResult<Term> shown_as_double(Term decimal) {
  const std::optional<Decimal> number = literal_number(decimal);
  CUVEE_ASSIGN(Term shown, cast_term(decimal, Type::float64));
  shown.is_decimal = true;
  if (!number || !survives_double(*number)) {
    shown.unrounded = std::move(decimal.expression);
  }
  return shown;
}

QueryResult<Term> exact_form(Term term) {
  return term.is_decimal ? cast_term(std::move(term), Type::decimal) : std::move(term);
}

bool needs_decimals(std::span<const Term> terms) {
  const auto is_long = [](const Term& term) {
    return term.type == Type::decimal || term.unrounded;
  };
  return std::ranges::any_of(terms, is_long) && std::ranges::all_of(terms, [](const Term& term) {
           return is_exact_number(term) || term.type == Type::unknown;
         });
}

QueryResult<std::optional<Term>> exact_arithmetic(Op op, Term left, Term right) {
  const auto holds_decimals = [](const Term& term) {
    return term.type == Type::decimal || (term.unrounded && !term.expression.is_literal());
  };
  const bool folds = left.expression.is_literal() && right.expression.is_literal() &&
                     (left.is_decimal || right.is_decimal);
  if (!is_exact_number(left) || !is_exact_number(right) ||
      (!folds && !holds_decimals(left) && !holds_decimals(right))) {
    return std::nullopt;
  }
  if (const std::optional<Decimal> factor =
          op == Op::divide ? exact_reciprocal(right) : std::nullopt) {
    op = Op::times;
    right = Term::of(Value::decimal(*factor));
  }
  if (op != Op::divide) {
    CUVEE_ASSIGN(Term exact, decimal_call(op, left, right));
    CUVEE_ASSIGN(Term shown, shown_as_double(std::move(exact)));
    return shown;
  }
  // Servers cut a quotient of decimals short. They can give the quotient of DOUBLEs, which is what
  // is shown.
  CUVEE_ASSIGN(Term dividend, cast_term(left, Type::float64));
  CUVEE_ASSIGN(Term divisor, cast_term(right, Type::float64));
  CUVEE_ASSIGN(Term shown, library_call(op, {std::move(dividend), std::move(divisor)}));
  if (!shown.expression.is_literal()) {
    CUVEE_ASSIGN(Term exact, decimal_call(op, left, right));
    shown.is_decimal = true;
    shown.unrounded = std::move(exact.expression);
  }
  return shown;
}

}  // namespace cuvee
