#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "broker/compute/aggregates/aggregate_library.h"
#include "broker/compute/cast.h"
#include "broker/compute/functions/row_function.h"
#include "broker/wire/object_state.h"
#include "broker/wire/wire_scalar.h"

// The aggregates that keep one value of their argument's type, and so round nothing.

namespace cuvee {
namespace {

using LongLimits = std::numeric_limits<std::int64_t>;

class LongSumState final : public GroupState {
 public:
  Status merge(const Column& states, std::size_t slot) override {
    return __builtin_add_overflow(sum_, states.integer(slot), &sum_)
               ? Status(invalid("the sum does not fit a LONG"))
               : Status();
  }
  [[nodiscard]] Value state() const override { return Value::int64(sum_); }

 private:
  std::int64_t sum_ = 0;
};

/// The least value if `sign` is -1, and the greatest if it is 1.
class ExtremeState final : public GroupState {
 public:
  ExtremeState(int sign, Value first, Type final_type)
      : sign_(sign), best_(std::move(first)), final_type_(final_type) {}

  Status merge(const Column& states, std::size_t slot) override {
    if (Value value = states.element(slot); best_.is_null() || compare(value, best_) == sign_) {
      best_ = std::move(value);
    }
    return {};
  }
  [[nodiscard]] Value state() const override { return best_; }
  [[nodiscard]] Value final_value() const override {
    return final_type_ == Type::boolean ? Value::boolean(best_.as_integer() != 0) : best_;
  }

 private:
  int sign_;
  Value best_;
  Type final_type_;
};

/// Java's BigDecimal.toString, which takes an exponent for a negative scale or a tiny number.
std::string print_scientific(const Decimal& number) {
  const Result<Decimal> unit = Decimal::parse(fmt::format("1e{}", number.scale()));
  const Result<Decimal> whole = unit ? number.times(*unit) : unit;
  if (!whole) {
    return number.to_string();
  }
  std::string digits = (number.sign() < 0 ? whole->negated() : *whole).to_plain_string();
  const std::int64_t exponent = std::ssize(digits) - 1 - number.scale();
  if (number.scale() >= 0 && exponent >= -6) {
    return number.to_plain_string();
  }
  digits.insert(1, digits.size() > 1 ? "." : "");
  return fmt::format("{}{}E{:+}", number.sign() < 0 ? "-" : "", digits, exponent);
}

class DecimalSumState final : public GroupState {
 public:
  Status add(const Column& values, std::size_t slot) override { return take(values.decimal(slot)); }
  Status merge(const Column& states, std::size_t slot) override {
    const ByteReader reader = open_object(states.text(slot), ObjectKind::decimal);
    CUVEE_ASSIGN(const Decimal other, Decimal::decode(reader.rest()));
    return take(other);
  }
  [[nodiscard]] Value state() const override {
    return object_value(ObjectKind::decimal, sum_.encode());
  }
  [[nodiscard]] Value final_value() const override {
    Decimal sum = sum_;
    const auto rescale = [&sum](int to) {
      if (const Result<Decimal> rounded = sum.rescaled(to, Rounding::half_even)) {
        sum = *rounded;
      }
    };
    // It may take two passes, since rounding 9.99 adds a digit.
    for (int pass = 0; pass < 2 && precision > 0 && digit_count(sum) > precision; ++pass) {
      rescale(sum.scale() - (digit_count(sum) - precision));
    }
    if (scale) {
      rescale(*scale);
    }
    return Value::string(print_scientific(sum));
  }

  int precision = 0;  ///< Zero keeps all digits.
  std::optional<int> scale;

 private:
  static int digit_count(const Decimal& number) {
    std::string digits = number.to_plain_string();
    std::erase_if(digits, [](char character) { return character == '-' || character == '.'; });
    digits.erase(0, digits.find_first_not_of('0'));
    return static_cast<int>(digits.size()) + std::min(number.scale(), 0);
  }

  Status take(const Decimal& value) {
    CUVEE_ASSIGN(sum_, sum_.plus(value));
    return {};
  }

  Decimal sum_;
};

/// The value with the earliest time if `sign` is -1, and with the latest if it is 1.
class TimedState final : public GroupState {
 public:
  TimedState(int sign, Value value, std::int64_t time)
      : sign_(sign), value_(std::move(value)), time_(time) {}

  Status merge(const Column& states, std::size_t slot) override {
    ByteReader reader = open_object(states.text(slot), kind());
    Column value(value_.type());
    read_scalar(reader, value.type(), value);
    const std::int64_t time = reader.int64();
    if (!reader.done()) {
      return unreadable_state();
    }
    // Pinot leaves a tie to the order of its replies. The greater value wins it here.
    if (time == time_ ? compare(value.element(0), value_) > 0 : (time > time_) == (sign_ > 0)) {
      value_ = value.element(0);
      time_ = time;
    }
    return {};
  }
  [[nodiscard]] Value state() const override {
    ByteWriter writer = begin_object(kind());
    write_scalar(writer, value_.type(), Column::repeat(value_, 1), 0);
    writer.int64(time_);
    return object_value(writer.take());
  }
  [[nodiscard]] Value final_value() const override { return value_; }

 private:
  [[nodiscard]] ObjectKind kind() const {
    switch (value_.type()) {
      case Type::int64:
        return ObjectKind::long_with_time;
      case Type::float32:
        return ObjectKind::float_with_time;
      case Type::float64:
        return ObjectKind::double_with_time;
      case Type::string:
        return ObjectKind::string_with_time;
      default:
        return ObjectKind::int_with_time;
    }
  }

  int sign_;
  Value value_;
  std::int64_t time_;
};

QueryResult<Aggregate> bind_long_sum(Call call) {
  CUVEE_ASSIGN(Evaluator longs, numeric_operand(call, 0, Type::int64));
  return aggregate_of(std::move(longs), call.semantics.null_handling, LongSumState());
}

template <int Sign>
QueryResult<Aggregate> bind_long_extreme(Call call) {
  CUVEE_ASSIGN(Evaluator longs, numeric_operand(call, 0, Type::int64));
  const Value first = Value::int64(Sign < 0 ? LongLimits::max() : LongLimits::min());
  return aggregate_of(std::move(longs), call.semantics.null_handling,
                      ExtremeState(Sign, first, Type::int64));
}

/// In the broker, this also binds the extremes of the other types that are stored as text.
template <int Sign>
QueryResult<Aggregate> bind_text_extreme(Call call) {
  const Type from = call.operands[0].type();
  if (from != Type::unknown && storage_of(from) != Storage::text) {
    return unsupported_type(call, from);
  }
  const Type type = from == Type::decimal || from == Type::bytes ? from : Type::string;
  return aggregate_of(cast_to(call.operands[0], type), true,
                      ExtremeState(Sign, Value::null(type), type));
}

template <int Sign>
QueryResult<Aggregate> bind_truth_extreme(Call call) {
  if (const Type type = call.operands[0].type(); type != Type::boolean && type != Type::unknown) {
    return unsupported_type(call, type);
  }
  return aggregate_of(cast_to(call.operands[0], Type::int32), call.semantics.null_handling,
                      ExtremeState(Sign, Value::int32(Sign < 0 ? 1 : 0), Type::boolean));
}

QueryResult<Aggregate> bind_decimal_sum(Call call) {
  constexpr int digits_max = 1000;
  DecimalSumState first;
  CUVEE_ASSIGN(first.precision, bounded_operand(call, 1, 0, digits_max));
  if (call.operands.size() > 2) {
    CUVEE_ASSIGN(first.scale, bounded_operand(call, 2, -digits_max, digits_max));
  }
  return aggregate_of(cast_to(call.operands[0], Type::decimal), call.semantics.null_handling,
                      first);
}

template <int Sign>
QueryResult<Aggregate> bind_timed(Call call) {
  CUVEE_ASSIGN(const Type type, declared_type(call, 2));
  if (type == Type::timestamp) {
    return unsupported_type(call, type);
  }
  CUVEE_ASSIGN(Evaluator time, numeric_operand(call, 1, Type::int64));
  call.operands = {cast_to(call.operands[0], type), std::move(time)};
  Value none = storage_of(type) == Storage::real ? Value::real(type, NAN) : placeholder_of(type);
  if (type == Type::int32 || type == Type::int64) {
    none = Value::integer(type, type == Type::int32 ? INT32_MIN : LongLimits::min());
  }
  const auto state_of_row = [](const Row& in) -> Cell {
    return TimedState(Sign, in.value(0), in.integer(1)).state();
  };
  return aggregate_of(map_rows(std::move(call), Type::object, state_of_row), false,
                      TimedState(Sign, none, Sign < 0 ? LongLimits::max() : LongLimits::min()));
}

}  // namespace

std::span<const AggregateFunction> exact_aggregates() {
  static constexpr AggregateFunction functions[] = {
      {"sumLong", 1, 1, bind_long_sum, 0, "(x) Exact. It fails past the range of a LONG."},
      {"sumInt", 1, 1, bind_long_sum, 0, "(x) As `sumLong`."},
      {"minLong", 1, 1, bind_long_extreme<-1>, 0, "(x)"},
      {"maxLong", 1, 1, bind_long_extreme<1>, 0, "(x)"},
      {"minString", 1, 1, bind_text_extreme<-1>, 0, "(text) Null or empty over no rows."},
      {"maxString", 1, 1, bind_text_extreme<1>, 0, "(text) Null or empty over no rows."},
      {"sumPrecision", 1, 3, bind_decimal_sum, AggregateFunction::short_name,
       "(x[, precision[, scale]]) An exact sum, as a STRING."},
      {"boolAnd", 1, 1, bind_truth_extreme<-1>, 0, "(condition)"},
      {"boolOr", 1, 1, bind_truth_extreme<1>, 0, "(condition)"},
      {"firstWithTime", 3, 3, bind_timed<-1>, 0, "(x, time, 'type') The greater x wins a tie."},
      {"lastWithTime", 3, 3, bind_timed<1>, 0, "(x, time, 'type') The greater x wins a tie."},
  };
  return functions;
}

}  // namespace cuvee
