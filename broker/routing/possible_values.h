#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "broker/compute/partition_function.h"
#include "broker/data/date_time_format.h"
#include "broker/data/schema.h"
#include "broker/wire/request.h"

namespace cuvee {

/// Both ends are in it. By default it holds every number.
struct NumberRange {
  std::int64_t first = INT64_MIN;
  std::int64_t last = INT64_MAX;
};

/// Ascending, and apart from each other.
using NumberRanges = std::vector<NumberRange>;

[[nodiscard]] bool overlaps(const NumberRanges& ranges, NumberRange range);

/// The milliseconds that a matching row may have in `field`; nothing if the filter does not say.
/// `format` must keep order.
[[nodiscard]] std::optional<NumberRanges> possible_times(const Expression& filter,
                                                         const Field& field,
                                                         const DateTimeFormat& format);

/// Likewise, the partitions that it may be in.
[[nodiscard]] std::optional<NumberRanges> possible_partitions(const Expression& filter,
                                                              const Field& field,
                                                              const PartitionFunction& function);

/// Likewise, its values, each once. Only = and IN say.
[[nodiscard]] std::optional<std::vector<Value>> possible_values(const Expression& filter,
                                                                const Field& field);

}  // namespace cuvee
