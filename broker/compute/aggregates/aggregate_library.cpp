#include "broker/compute/aggregates/aggregate_library.h"

#include <fmt/core.h>

#include "broker/compute/aggregates/accumulators.h"
#include "broker/compute/cast.h"

namespace cuvee {
namespace {

class StateAccumulator final : public Accumulator {
 public:
  StateAccumulator(std::function<GroupStatePtr()> start, bool empty_is_null)
      : start_(std::move(start)), empty_is_null_(empty_is_null) {}

  void grow(std::size_t group_count) override { states_.resize(group_count); }

  Status update(const Column& values, std::span<const GroupId> groups) override {
    return absorb(values, groups, &GroupState::add);
  }
  Status merge(const Column& states, std::span<const GroupId> groups) override {
    return absorb(states, groups, &GroupState::merge);
  }

  [[nodiscard]] Column states() const override { return collect(&GroupState::state); }
  [[nodiscard]] Column finals() const override { return collect(&GroupState::final_value); }
  [[nodiscard]] std::size_t heap_bytes() const override { return heap_bytes_; }

 private:
  static constexpr std::size_t state_bytes = 64;

  Status absorb(const Column& column, std::span<const GroupId> groups,
                Status (GroupState::*take)(const Column&, std::size_t)) {
    Status status;
    for_each_grouped_slot(column, groups, [&](GroupId group, std::size_t slot) {
      if (!states_[group]) {
        states_[group] = start_();
        heap_bytes_ += state_bytes + states_[group]->heap_bytes();
      }
      if (GroupState& state = *states_[group]; status) {
        heap_bytes_ -= state.heap_bytes();
        status = (state.*take)(column, slot);
        heap_bytes_ += state.heap_bytes();
      }
    });
    return status;
  }

  [[nodiscard]] Column collect(Value (GroupState::*read)() const) const {
    const Value empty = (*start_().*read)();
    Column column(empty.type());
    for (const GroupStatePtr& state : states_) {
      column.append(state ? (*state.*read)() : (empty_is_null_ ? Value() : empty));
    }
    return column;
  }

  std::function<GroupStatePtr()> start_;
  bool empty_is_null_;
  std::vector<GroupStatePtr> states_;  ///< Null for a group that has seen nothing.
  std::size_t heap_bytes_ = 0;
};

}  // namespace

Aggregate aggregate_by_states(Evaluator argument, bool empty_is_null,
                              std::function<GroupStatePtr()> start) {
  const GroupStatePtr empty = start();
  return {.argument = std::move(argument),
          .state_type = empty->state().type(),
          .final_type = empty->final_value().type(),
          .start = [start = std::move(start), empty_is_null] {
            return AccumulatorPtr(new StateAccumulator(start, empty_is_null));
          }};
}

QueryResult<Evaluator> numeric_operand(const Call& call, std::size_t position, Type type) {
  const Evaluator& operand = call.operands[position];
  const Type element = element_type(operand.type());
  if (storage_of(element) == Storage::text && element != Type::decimal) {
    return validation_error(
        fmt::format("Cannot compute {} for non-numeric type: {}", call.name, to_string(element)));
  }
  const std::optional<Type> wanted = is_array(operand.type()) ? array_type(type) : type;
  if (!wanted) {
    return unsupported_type(call, operand.type());
  }
  return cast_to(operand, *wanted);
}

QueryResult<double> percent_operand(const Call& call) {
  CUVEE_ASSIGN(const Value percent, literal_operand(call, 1, Type::float64));
  if (percent.as_real() >= 0 && percent.as_real() <= 100) {
    return percent.as_real();
  }
  return validation_error(
      fmt::format("Function {} needs a percentage, not {}", call.name, to_string(percent)));
}

QueryResult<int> bounded_operand(const Call& call, std::size_t position, int least, int most,
                                 int absent) {
  if (position >= call.operands.size()) {
    return absent;
  }
  CUVEE_ASSIGN(const Value number, literal_operand(call, position, Type::int64));
  if (number.as_integer() < least || number.as_integer() > most) {
    return validation_error(fmt::format("Argument {} of function {} must be from {} to {}",
                                        position + 1, call.name, least, most));
  }
  return static_cast<int>(number.as_integer());
}

QueryResult<Type> declared_type(const Call& call, std::size_t position) {
  CUVEE_ASSIGN(const std::string name, literal_text(call, position));
  const std::optional<Type> type = parse_type(name);
  if (!type || *type > Type::string || *type == Type::decimal) {
    return validation_error(
        fmt::format("Function {} does not take the type '{}'", call.name, name));
  }
  return *type;
}

}  // namespace cuvee
