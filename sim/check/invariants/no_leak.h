#pragma once

#include "sim/check/record/facts.h"
#include "sim/check/record/wire_log.h"

namespace cuvee::sim::check {

/// The time until which servers that take no cancels may work on the requests of a query that has
/// ended. Only what runs after that has leaked.
[[nodiscard]] Instant end_of_abandoned_work(const Topology& topology,
                                            const std::deque<Exchange>& exchanges);

/// Describes each leftover whose count is above zero. The invariant holds if there is none.
[[nodiscard]] std::vector<std::string> describe_leaks(const std::vector<Leftover>& leftovers);

}  // namespace cuvee::sim::check
