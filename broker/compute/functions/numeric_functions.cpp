#include <cmath>
#include <numbers>

#include "broker/compute/cast.h"
#include "broker/compute/functions/row_function.h"

namespace cuvee {
namespace {

Cell real_cell(double value) { return Value::float64(value); }
Cell flag_cell(bool value) { return Value::int32(value ? 1 : 0); }

/// Rounds the number's shortest decimal spelling, so that 1.15 rounds up as it reads.
Cell rescale_real(double value, std::int64_t scale, Rounding mode) {
  if (!std::isfinite(value)) {
    return real_cell(value);
  }
  CUVEE_ASSIGN(const Decimal exact, Decimal::from_double(value));
  if (scale >= exact.scale()) {
    return real_cell(value);
  }
  constexpr std::int64_t past_every_double = -400;
  CUVEE_ASSIGN(const Decimal rounded,
               exact.rescaled(static_cast<int>(std::max(scale, past_every_double)), mode));
  return real_cell(rounded.to_double());
}

Cell round_decimal(const Row& in) {
  const double value = in.real(0);
  if (in.size() > 1 || !std::isfinite(value)) {
    return rescale_real(value, in.integer_or(1, 0), Rounding::half_up);
  }
  const double below = std::floor(value);
  return real_cell(static_cast<double>(truncate_to_long(value - below < 0.5 ? below : below + 1)));
}

Cell round_to_multiple(const Row& in) {
  const std::int64_t step = in.integer(1);
  if (step == 0) {
    return invalid("it cannot round to a multiple of 0");
  }
  return Value::int64(step == -1 ? in.integer(0) : in.integer(0) / step * step);
}

Cell positive_modulo(const Row& in) {
  const double rest = std::fmod(in.real(0), in.real(1));
  return real_cell(rest >= 0 ? rest : rest + std::abs(in.real(1)));
}

/// Binds the functions that keep a BIG_DECIMAL exact, and give a DOUBLE for other numbers.
QueryResult<Evaluator> bind_keeping_decimals(Call call) {
  const Type type = call.operands[0].type() == Type::decimal ? Type::decimal : Type::float64;
  call.operands[0] = cast_to(call.operands[0], type);
  const auto compute = call.function->compute;
  return map_rows(std::move(call), type, compute);
}

constexpr Function keeping_decimals(std::string_view name, Cell (*compute)(const Row&),
                                    std::string_view aliases = {}) {
  return {name,    1,     1,      bind_keeping_decimals, false, "(x) A BIG_DECIMAL stays one.",
          aliases, "d>d", compute};
}

Cell round_to_whole(const Value& number, Rounding mode) {
  if (number.type() != Type::decimal) {
    const double real = number.as_real();
    return real_cell(mode == Rounding::floor ? std::floor(real) : std::ceil(real));
  }
  CUVEE_ASSIGN(const Decimal whole, number.as_decimal().rescaled(0, mode));
  return Value::decimal(whole);
}

Cell absolute_value(const Row& in) {
  const Value number = in.value(0);
  if (number.type() != Type::decimal) {
    return real_cell(std::abs(number.as_real()));
  }
  const Decimal decimal = number.as_decimal();
  return Value::decimal(decimal.sign() < 0 ? decimal.negated() : decimal);
}

}  // namespace

std::span<const Function> numeric_functions() {
  using In = const Row&;
  using std::numbers::pi;
  static constexpr Function functions[] = {
      keeping_decimals("abs", absolute_value),
      keeping_decimals(
          "ceil", [](In in) { return round_to_whole(in.value(0), Rounding::ceiling); }, "ceiling"),
      keeping_decimals("floor", [](In in) { return round_to_whole(in.value(0), Rounding::floor); }),
      by_row("round", "ll>l", "(x, n) Toward zero, to a multiple of n. It is not decimal rounding.",
             round_to_multiple),
      by_row("roundDecimal", "d|i>d", "(x[, digits]) Halves go up, or with digits away from zero.",
             round_decimal),
      by_row("truncate", "d|i>d", "(x[, digits])",
             [](In in) { return rescale_real(in.real(0), in.integer_or(1, 0), Rounding::down); }),
      by_row("intDiv", "dd>l", "(x, y) Rounds down.",
             [](In in) -> Cell {
               return Value::int64(truncate_to_long(std::floor(in.real(0) / in.real(1))));
             }),
      by_row(
          "moduloOrZero", "dd>d", "(x, y)",
          [](In in) { return real_cell(in.real(1) == 0 ? 0 : std::fmod(in.real(0), in.real(1))); }),
      by_row("positiveModulo", "dd>d", "(x, y)", positive_modulo),
      by_row("negate", "d>d", "(x)", [](In in) { return real_cell(-in.real(0)); }),
      by_row("sign", "d>d", "(x)",
             [](In in) {
               return real_cell(std::abs(in.real(0)) > 0 ? std::copysign(1, in.real(0))
                                                         : in.real(0));
             }),
      by_row(
          "power", "dd>d", "(x, y)",
          [](In in) { return real_cell(std::pow(in.real(0), in.real(1))); }, "pow"),
      by_row("sqrt", "d>d", "(x)", [](In in) { return real_cell(std::sqrt(in.real(0))); }),
      by_row("exp", "d>d", "(x)", [](In in) { return real_cell(std::exp(in.real(0))); }),
      by_row(
          "ln", "d>d", "(x)", [](In in) { return real_cell(std::log(in.real(0))); }, "log"),
      by_row("log2", "d>d", "(x)",
             [](In in) { return real_cell(std::log(in.real(0)) / std::numbers::ln2); }),
      by_row("log10", "d>d", "(x)", [](In in) { return real_cell(std::log10(in.real(0))); }),
      by_row("sin", "d>d", "(x)", [](In in) { return real_cell(std::sin(in.real(0))); }),
      by_row("cos", "d>d", "(x)", [](In in) { return real_cell(std::cos(in.real(0))); }),
      by_row("tan", "d>d", "(x)", [](In in) { return real_cell(std::tan(in.real(0))); }),
      by_row("cot", "d>d", "(x)", [](In in) { return real_cell(1 / std::tan(in.real(0))); }),
      by_row("asin", "d>d", "(x)", [](In in) { return real_cell(std::asin(in.real(0))); }),
      by_row("acos", "d>d", "(x)", [](In in) { return real_cell(std::acos(in.real(0))); }),
      by_row("atan", "d>d", "(x)", [](In in) { return real_cell(std::atan(in.real(0))); }),
      by_row("atan2", "dd>d", "(y, x)",
             [](In in) { return real_cell(std::atan2(in.real(0), in.real(1))); }),
      by_row("sinh", "d>d", "(x)", [](In in) { return real_cell(std::sinh(in.real(0))); }),
      by_row("cosh", "d>d", "(x)", [](In in) { return real_cell(std::cosh(in.real(0))); }),
      by_row("tanh", "d>d", "(x)", [](In in) { return real_cell(std::tanh(in.real(0))); }),
      by_row("degrees", "d>d", "(radians)",
             [](In in) { return real_cell(in.real(0) * (180 / pi)); }),
      by_row("radians", "d>d", "(degrees)",
             [](In in) { return real_cell(in.real(0) * (pi / 180)); }),
      by_row("isNaN", "d>i", "(x) 1 or 0.",
             [](In in) { return flag_cell(std::isnan(in.real(0))); }),
      by_row("isFinite", "d>i", "(x) 1 or 0.",
             [](In in) { return flag_cell(std::isfinite(in.real(0))); }),
      by_row("isInfinite", "d>i", "(x) 1 or 0.",
             [](In in) { return flag_cell(std::isinf(in.real(0))); }),
  };
  return functions;
}

}  // namespace cuvee
