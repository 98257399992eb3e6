#pragma once

#include <vector>

#include "broker/data/query_error.h"
#include "sim/check/model/reading.h"

namespace cuvee::sim::check {

/// A count of each table and logical table of its own cluster, for each broker.
[[nodiscard]] std::vector<RecoveryQuestion> list_recovery_questions(const History& history,
                                                                    const Topology& topology);

/// Whether a run without faults would give this flag too, the tables being as they now are.
[[nodiscard]] bool is_lasting_flag(const QueryError& flag, const History& history,
                                   const BrokerFacts& broker, const Reading& reading);

}  // namespace cuvee::sim::check
