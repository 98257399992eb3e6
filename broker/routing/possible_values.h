#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "broker/compute/partition_function.h"
#include "broker/data/date_time_format.h"
#include "broker/data/schema.h"
#include "broker/wire/request.h"

namespace cuvee {

/// A range that includes both of its ends. By default it holds every number.
struct NumberRange {
  std::int64_t first = INT64_MIN;
  std::int64_t last = INT64_MAX;
};

/// Ranges in ascending order that do not overlap.
using NumberRanges = std::vector<NumberRange>;

[[nodiscard]] bool overlaps(const NumberRanges& ranges, NumberRange range);

/// The milliseconds that a matching row may have in `field`; nothing if the filter does not say.
/// `format` must keep order.
[[nodiscard]] std::optional<NumberRanges> possible_times(const Expression& filter,
                                                         const Field& field,
                                                         const DateTimeFormat& format);

/// The partitions that a matching row may be in; nothing if the filter does not restrict them.
[[nodiscard]] std::optional<NumberRanges> possible_partitions(const Expression& filter,
                                                              const Field& field,
                                                              const PartitionFunction& function);

/// The distinct values that the filter allows for the column; nothing if it does not restrict them.
/// Only = and IN do.
[[nodiscard]] std::optional<std::vector<Value>> possible_values(const Expression& filter,
                                                                const Field& field);

}  // namespace cuvee
