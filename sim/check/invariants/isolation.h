#pragma once

#include "sim/check/record/history.h"
#include "sim/check/record/query_record.h"

namespace cuvee::sim::check {

/// Checks that every request stays in the query's database, and goes to a table and a cluster that
/// the query asks for. Gives a summary of the first request that does not.
[[nodiscard]] std::optional<std::string> check_isolation(const History& history,
                                                         const BrokerFacts& broker,
                                                         const QueryRecord& query);

}  // namespace cuvee::sim::check
