#include <limits>

#include "broker/compute/aggregates/accumulators.h"
#include "broker/wire/object_state.h"

namespace cuvee {
namespace {

constexpr double real_infinity = std::numeric_limits<double>::infinity();

class CountAccumulator final : public Accumulator {
 public:
  void grow(std::size_t group_count) override { counts_.resize(group_count); }

  Status update(const Column& values, std::span<const GroupId> groups) override {
    for_each_grouped_slot(values, groups, [&](GroupId group, std::size_t) { ++counts_[group]; });
    return {};
  }

  Status merge(const Column& states, std::span<const GroupId> groups) override {
    bool overflowed = false;
    for_each_grouped_slot(states, groups, [&](GroupId group, std::size_t slot) {
      overflowed |= __builtin_add_overflow(counts_[group], states.integer(slot), &counts_[group]);
    });
    return overflowed ? Status(invalid("a count does not fit a LONG")) : Status();
  }

  [[nodiscard]] Column states() const override { return Column::of_integers(Type::int64, counts_); }
  [[nodiscard]] Column finals() const override { return states(); }

 private:
  std::vector<std::int64_t> counts_;
};

/// The accumulator of the functions whose state is one DOUBLE, which is merged as one more value.
template <class Combine>
class FoldAccumulator final : public Accumulator {
 public:
  FoldAccumulator(AccumulatorSetup setup, double identity, Combine combine)
      : null_handling_(setup.null_handling), identity_(identity), combine_(combine) {}

  void grow(std::size_t group_count) override {
    results_.resize(group_count, identity_);
    has_value_.resize(group_count);
  }

  Status update(const Column& values, std::span<const GroupId> groups) override {
    for_each_grouped_slot(values, groups, [&](GroupId group, std::size_t slot) {
      results_[group] = combine_(results_[group], values.real(slot));
      has_value_[group] = 1;
    });
    return {};
  }

  Status merge(const Column& states, std::span<const GroupId> groups) override {
    return update(states, groups);
  }

  [[nodiscard]] Column states() const override {
    Column column(Type::float64);
    for (std::size_t group = 0; group < results_.size(); ++group) {
      if (null_handling_ && has_value_[group] == 0) {
        column.append_null();
      } else {
        column.append_real(results_[group]);
      }
    }
    return column;
  }

  [[nodiscard]] Column finals() const override { return states(); }

 private:
  bool null_handling_;
  double identity_;
  Combine combine_;
  std::vector<double> results_;
  std::vector<std::uint8_t> has_value_;
};

template <class Combine>
AccumulatorPtr start_fold(AccumulatorSetup setup, double identity, Combine combine) {
  return std::make_unique<FoldAccumulator<Combine>>(setup, identity, combine);
}

class AverageAccumulator final : public Accumulator {
 public:
  explicit AverageAccumulator(AccumulatorSetup setup) : null_handling_(setup.null_handling) {}

  void grow(std::size_t group_count) override { averages_.resize(group_count); }

  Status update(const Column& values, std::span<const GroupId> groups) override {
    for_each_grouped_slot(values, groups, [&](GroupId group, std::size_t slot) {
      averages_[group].sum += values.real(slot);
      ++averages_[group].count;
    });
    return {};
  }

  Status merge(const Column& states, std::span<const GroupId> groups) override {
    return for_each_grouped_state(
        states, groups, [&](GroupId group, std::string_view cell) -> Status {
          CUVEE_ASSIGN(const AverageState other, decode_average(cell));
          AverageState& average = averages_[group];
          average.sum += other.sum;
          if (__builtin_add_overflow(average.count, other.count, &average.count)) {
            return invalid("the count of an average does not fit a LONG");
          }
          return {};
        });
  }

  [[nodiscard]] Column states() const override {
    return collect(Type::object, [](Column& column, const AverageState& average) {
      column.append_text(encode_average(average));
    });
  }

  [[nodiscard]] Column finals() const override {
    return collect(Type::float64, [](Column& column, const AverageState& average) {
      column.append_real(average.count == 0 ? -real_infinity
                                            : average.sum / static_cast<double>(average.count));
    });
  }

 private:
  [[nodiscard]] Column collect(Type type, void (*append)(Column&, const AverageState&)) const {
    Column column(type);
    for (const AverageState& average : averages_) {
      if (null_handling_ && average.count == 0) {
        column.append_null();
      } else {
        append(column, average);
      }
    }
    return column;
  }

  bool null_handling_;
  std::vector<AverageState> averages_;
};

}  // namespace

AccumulatorPtr start_count(AccumulatorSetup /*setup*/) {
  return std::make_unique<CountAccumulator>();
}

AccumulatorPtr start_sum(AccumulatorSetup setup) {
  return start_fold(setup, 0.0, [](double sum, double value) { return sum + value; });
}

AccumulatorPtr start_min(AccumulatorSetup setup) {
  return start_fold(setup, real_infinity,
                    [](double least, double value) { return value < least ? value : least; });
}

AccumulatorPtr start_max(AccumulatorSetup setup) {
  return start_fold(setup, -real_infinity,
                    [](double most, double value) { return value > most ? value : most; });
}

AccumulatorPtr start_average(AccumulatorSetup setup) {
  return std::make_unique<AverageAccumulator>(setup);
}

}  // namespace cuvee
