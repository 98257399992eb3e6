#pragma once

#include <memory>

#include "broker/compute/aggregates/aggregate.h"

namespace cuvee {

struct AccumulatorSetup {
  Type element = Type::float64;  ///< The type of the values that update() will be given.
  bool null_handling = false;
};

using AccumulatorPtr = std::unique_ptr<Accumulator>;

[[nodiscard]] AccumulatorPtr start_count(AccumulatorSetup setup);
// The accumulators of sum, min, max and average take DOUBLE values.
[[nodiscard]] AccumulatorPtr start_sum(AccumulatorSetup setup);
[[nodiscard]] AccumulatorPtr start_min(AccumulatorSetup setup);
[[nodiscard]] AccumulatorPtr start_max(AccumulatorSetup setup);
[[nodiscard]] AccumulatorPtr start_average(AccumulatorSetup setup);

[[nodiscard]] AccumulatorPtr start_distinct_count(AccumulatorSetup setup);
[[nodiscard]] AccumulatorPtr start_distinct_sum(AccumulatorSetup setup);
[[nodiscard]] AccumulatorPtr start_distinct_average(AccumulatorSetup setup);

/// Calls `visit(group, slot)` for each value of every row that is not null and has a group.
template <class Visit>
void for_each_grouped_slot(const Column& column, std::span<const GroupId> groups,
                           const Visit& visit) {
  for (std::size_t row = 0; row < groups.size(); ++row) {
    if (groups[row] == no_group || column.is_null(row)) {
      continue;
    }
    const Column::Range slots = column.slots(row);
    for (std::size_t slot = slots.begin; slot < slots.end; ++slot) {
      visit(groups[row], slot);
    }
  }
}

/// Calls `absorb(group, cell)` for each OBJECT state that is not null and has a group, until a call
/// fails.
template <class Absorb>
[[nodiscard]] Status for_each_grouped_state(const Column& states, std::span<const GroupId> groups,
                                            const Absorb& absorb) {
  Status status;
  for_each_grouped_slot(states, groups, [&](GroupId group, std::size_t slot) {
    if (status) {
      status = absorb(group, states.text(slot));
    }
  });
  return status;
}

}  // namespace cuvee
