#include "broker/bind/predicates.h"

#include <algorithm>
#include <limits>
#include <optional>

namespace cuvee {
namespace {

/// Where a number lies among the values of an integer type.
struct IntegerPosition {
  enum class Side : std::uint8_t { below_all, among, above_all, nowhere };

  Side side = Side::among;
  std::int64_t floor = 0;  ///< Set if the side is `among`.
  bool is_whole = false;
};

IntegerPosition place_number(const Value& number, Type type) {
  using enum IntegerPosition::Side;
  const std::int64_t most = type == Type::int32 ? std::numeric_limits<std::int32_t>::max()
                                                : std::numeric_limits<std::int64_t>::max();
  if (storage_of(number.type()) == Storage::integer) {
    const std::int64_t whole = number.as_integer();
    return {whole > most ? above_all : (whole < -most - 1 ? below_all : among), whole, true};
  }
  // The comparison is made in decimals, because a double cannot hold the ends of LONG.
  const Result<Decimal> exact =
      number.type() == Type::decimal
          ? Result<Decimal>(number.as_decimal())
          : Decimal::from_double(std::clamp(number.as_real(), -1e19, 1e19));
  if (!exact) {
    return {nowhere};
  }
  if (*exact > Decimal(most) || *exact < Decimal(-most - 1)) {
    return {exact->sign() > 0 ? above_all : below_all};
  }
  const std::int64_t truncated = exact->to_int64();
  const bool is_whole = *exact == Decimal(truncated);
  return {among, truncated - (!is_whole && exact->sign() < 0 ? 1 : 0), is_whole};
}

void set_bound(Expression& literal, std::int64_t bound) {
  if (literal.value.type() != Type::int32) {
    literal.value = Value::int64(bound);
  }
}

/// Fits one end of a range. Gives the outcome if every value lies on one side of that end.
std::optional<bool> fit_range_end(Expression& literal, Type type, bool is_low, bool inclusive) {
  using enum IntegerPosition::Side;
  const IntegerPosition place = place_number(literal.value, type);
  if (place.side != among) {
    return place.side == (is_low ? below_all : above_all);
  }
  const bool rounds_up = !place.is_whole && is_low == inclusive;
  set_bound(literal, place.floor + (rounds_up ? 1 : 0));
  return std::nullopt;
}

std::variant<Expression, bool> fit_between(Expression between, Type type) {
  std::vector<Expression>& operands = between.operands;
  const auto fit = [&](Expression& end, bool is_low) {
    return is_numeric(end.value.type()) ? fit_range_end(end, type, is_low, true) : std::nullopt;
  };
  const std::optional<bool> low = fit(operands[1], true);
  const std::optional<bool> high = fit(operands[2], false);
  if (low == false || high == false) {
    return false;
  }
  if (low && high) {
    return true;
  }
  if (low || high) {
    return Expression::call(low ? Op::less_or_equal : Op::greater_or_equal,
                            {std::move(operands[0]), std::move(operands[low ? 2 : 1])});
  }
  return between;
}

}  // namespace

std::variant<Expression, bool> fit_to_integers(Expression comparison, Type type) {
  type = element_type(type);
  const OpTraits& traits = traits_of(comparison.op);
  // Pinot does not fit the items of IN, and refuses those that are not of the type.
  if ((type != Type::int32 && type != Type::int64 && type != Type::timestamp) ||
      traits.family == OpFamily::membership) {
    return comparison;
  }
  if (comparison.op == Op::between) {
    return fit_between(std::move(comparison), type);
  }
  Expression& literal = comparison.operands[1];
  if (!is_numeric(literal.value.type())) {
    return comparison;
  }
  if (traits.family == OpFamily::equality) {
    const IntegerPosition place = place_number(literal.value, type);
    if (place.side != IntegerPosition::Side::among || !place.is_whole) {
      return traits.has(OpTraits::negated);
    }
    set_bound(literal, place.floor);
  } else if (const std::optional<bool> outcome =
                 fit_range_end(literal, type, traits.has(OpTraits::lower_bound),
                               traits.has(OpTraits::inclusive))) {
    return *outcome;
  }
  return comparison;
}

}  // namespace cuvee
