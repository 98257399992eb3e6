#pragma once

#include <vector>

#include "sim/check/model/reading.h"

namespace cuvee::sim::check {

/// What a complete answer would have to read or prune at that moment.
[[nodiscard]] std::vector<WantedTable> find_wanted(const History& history,
                                                   const BrokerFacts& broker, const Intent& intent,
                                                   Instant moment);

}  // namespace cuvee::sim::check
