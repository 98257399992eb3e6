#pragma once

#include "sim/check/record/history.h"
#include "sim/check/record/intent.h"

namespace cuvee::sim::check {

struct TimeoutRange {
  Duration shortest;
  Duration longest;
};

/// The query's own timeout, or else the range of those that its tables have ever had.
[[nodiscard]] TimeoutRange find_timeouts(const History& history, const BrokerFacts& broker,
                                         const Intent& intent);

/// Checks that the broker ended a query within its timeout, and gives a summary if it did not.
/// `took` leaves out the time for which the broker was paused.
[[nodiscard]] std::optional<std::string> check_deadline(const History& history,
                                                        const BrokerFacts& broker,
                                                        const Intent& intent, Duration took);

}  // namespace cuvee::sim::check
