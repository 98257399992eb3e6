#include <algorithm>
#include <array>
#include <cmath>

#include "broker/compute/aggregates/aggregate_library.h"
#include "broker/compute/functions/row_function.h"
#include "broker/wire/object_state.h"

namespace cuvee {
namespace {

/// What Pinot answers for too few rows.
Value no_statistic() { return Value::float64(-HUGE_VAL); }

class RangeState final : public GroupState {
 public:
  Status add(const Column& values, std::size_t slot) override {
    widen(values.real(slot), values.real(slot));
    return {};
  }
  Status merge(const Column& states, std::size_t slot) override {
    ByteReader reader = open_object(states.text(slot), ObjectKind::min_max_range);
    const double least = reader.float64();
    widen(least, reader.float64());
    return reader.done() ? Status() : unreadable_state();
  }
  [[nodiscard]] Value state() const override {
    ByteWriter writer = begin_object(ObjectKind::min_max_range);
    writer.float64(least_);
    writer.float64(most_);
    return object_value(writer.take());
  }
  [[nodiscard]] Value final_value() const override { return Value::float64(most_ - least_); }

 private:
  void widen(double least, double most) {
    least_ = std::min(least_, least);
    most_ = std::max(most_, most);
  }

  double least_ = HUGE_VAL;
  double most_ = -HUGE_VAL;
};

/// A count, a mean, and the sums of the second, third and fourth powers of the deviations.
class MomentState final : public GroupState {
 public:
  enum class Outcome : std::uint8_t { variance, deviation, skewness, kurtosis };

  MomentState(Outcome outcome, bool of_sample) : outcome_(outcome), of_sample_(of_sample) {}

  Status add(const Column& values, std::size_t slot) override {
    combine({.count = 1, .mean = values.real(slot)});
    return {};
  }

  Status merge(const Column& states, std::size_t slot) override {
    ByteReader reader = open_object(states.text(slot), kind());
    Moments other{static_cast<double>(reader.int64()), reader.float64(), reader.float64()};
    if (kind() == ObjectKind::fourth_moment) {
      other.third = reader.float64();
      other.fourth = reader.float64();
    } else {
      other.mean /= std::max(other.count, 1.0);
    }
    if (!reader.done() || other.count < 0 || other.count + own_.count > 0x1p62) {
      return unreadable_state();
    }
    combine(other);
    return {};
  }

  [[nodiscard]] Value state() const override {
    ByteWriter writer = begin_object(kind());
    writer.int64(static_cast<std::int64_t>(own_.count));
    writer.float64(kind() == ObjectKind::variance ? own_.mean * own_.count : own_.mean);
    writer.float64(own_.second);
    if (kind() == ObjectKind::fourth_moment) {
      writer.float64(own_.third);
      writer.float64(own_.fourth);
    }
    return object_value(writer.take());
  }

  [[nodiscard]] Value final_value() const override {
    const double n = own_.count;
    const double freedom = of_sample_ ? n - 1 : n;
    const double variance = own_.second / freedom;
    if (kind() == ObjectKind::variance) {
      return freedom < 1
                 ? no_statistic()
                 : Value::float64(outcome_ == Outcome::variance ? variance : std::sqrt(variance));
    }
    if (n < (outcome_ == Outcome::skewness ? 3 : 4)) {
      return Value::float64(NAN);
    }
    if (variance < 1e-19) {
      return Value::float64(0);
    }
    if (outcome_ == Outcome::skewness) {
      return Value::float64(n * own_.third / ((n - 1) * (n - 2) * std::sqrt(variance) * variance));
    }
    return Value::float64((n * (n + 1) * own_.fourth - 3 * own_.second * own_.second * (n - 1)) /
                          ((n - 1) * (n - 2) * (n - 3) * variance * variance));
  }

 private:
  struct Moments {
    double count = 0;
    double mean = 0;
    double second = 0;
    double third = 0;
    double fourth = 0;
  };

  [[nodiscard]] ObjectKind kind() const {
    return outcome_ <= Outcome::deviation ? ObjectKind::variance : ObjectKind::fourth_moment;
  }

  /// Pébay's formulas for the moments of a union.
  void combine(const Moments& other) {
    const double a = own_.count;
    const double b = other.count;
    if (a == 0 || b == 0) {
      own_ = a == 0 ? other : own_;
      return;
    }
    const double step = (other.mean - own_.mean) / (a + b);
    const double spread = step * step * a * b * (a + b);
    own_ = {a + b, own_.mean + b * step, own_.second + other.second + spread,
            own_.third + other.third + spread * step * (a - b) +
                3 * step * (a * other.second - b * own_.second),
            own_.fourth + other.fourth + spread * step * step * (a * a - a * b + b * b) +
                6 * step * step * (a * a * other.second + b * b * own_.second) +
                4 * step * (a * other.third - b * own_.third)};
  }

  Outcome outcome_;
  bool of_sample_;
  Moments own_;
};

class CovarianceState final : public GroupState {
 public:
  explicit CovarianceState(bool of_sample) : of_sample_(of_sample) {}
  /// The state of one row.
  CovarianceState(double x, double y) : sums_{x, y, x * y}, count_(1) {}

  Status merge(const Column& states, std::size_t slot) override {
    ByteReader reader = open_object(states.text(slot), ObjectKind::covariance);
    for (double& sum : sums_) {
      sum += reader.float64();
    }
    const bool overflows = __builtin_add_overflow(count_, reader.int64(), &count_);
    return reader.done() && !overflows ? Status() : unreadable_state();
  }
  [[nodiscard]] Value state() const override {
    ByteWriter writer = begin_object(ObjectKind::covariance);
    for (const double sum : sums_) {
      writer.float64(sum);
    }
    writer.int64(count_);
    return object_value(writer.take());
  }
  [[nodiscard]] Value final_value() const override {
    const auto n = static_cast<double>(count_);
    const double freedom = of_sample_ ? n - 1 : n;
    return freedom < 1 ? no_statistic()
                       : Value::float64(sums_[2] / freedom - sums_[0] * sums_[1] / (n * freedom));
  }

 private:
  bool of_sample_ = false;
  std::array<double, 3> sums_ = {};  ///< The sums of x, of y, and of their product.
  std::int64_t count_ = 0;
};

QueryResult<Aggregate> bind_range(Call call) {
  CUVEE_ASSIGN(Evaluator reals, numeric_operand(call, 0));
  return aggregate_of(std::move(reals), call.semantics.null_handling, RangeState());
}

template <MomentState::Outcome Outcome, bool OfSample>
QueryResult<Aggregate> bind_moment(Call call) {
  CUVEE_ASSIGN(Evaluator reals, numeric_operand(call, 0));
  return aggregate_of(std::move(reals),
                      call.semantics.null_handling && Outcome <= MomentState::Outcome::deviation,
                      MomentState(Outcome, OfSample));
}

template <bool OfSample>
QueryResult<Aggregate> bind_covariance(Call call) {
  CUVEE_ASSIGN(call.operands[0], numeric_operand(call, 0));
  CUVEE_ASSIGN(call.operands[1], numeric_operand(call, 1));
  const auto state_of_row = [](const Row& in) -> Cell {
    return CovarianceState(in.real(0), in.real(1)).state();
  };
  return aggregate_of(map_rows(std::move(call), Type::object, state_of_row), false,
                      CovarianceState(OfSample));
}

}  // namespace

std::span<const AggregateFunction> statistic_aggregates() {
  using enum MomentState::Outcome;
  using enum AggregateFunction::Trait;
  static constexpr AggregateFunction functions[] = {
      {"minMaxRange", 1, 1, bind_range, multi_value | gets_mv_suffix, "(x)"},
      {"varPop", 1, 1, bind_moment<variance, false>, 0, "(x)"},
      {"varSamp", 1, 1, bind_moment<variance, true>, 0, "(x)"},
      {"stdDevPop", 1, 1, bind_moment<deviation, false>, 0, "(x)"},
      {"stdDevSamp", 1, 1, bind_moment<deviation, true>, 0, "(x)"},
      {"skewness", 1, 1, bind_moment<skewness, true>, nulls_as_defaults, "(x)"},
      {"kurtosis", 1, 1, bind_moment<kurtosis, true>, nulls_as_defaults, "(x)"},
      {"covarPop", 2, 2, bind_covariance<false>, nulls_as_defaults, "(x, y)"},
      {"covarSamp", 2, 2, bind_covariance<true>, nulls_as_defaults, "(x, y)"},
  };
  return functions;
}

}  // namespace cuvee
