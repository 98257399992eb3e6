#pragma once

#include "sim/check/invariants/answer_case.h"
#include "sim/check/record/broker_settings.h"

// Once every fault has ended, each broker counts each of its tables completely.
namespace cuvee::sim::check {

/// How stale an answer may be once the federation has recovered.
inline constexpr Duration settled_staleness = 5s;

/// Lists a COUNT(*) of each table and logical table of its own cluster, for each broker.
[[nodiscard]] std::vector<RecoveryQuery> list_recovery_queries(const History& history,
                                                               const Topology& topology,
                                                               SettingsHistory& settings);

/// Whether the expressionOverrideMap of the query's table replaces a count, so that its COUNT(*)
/// need not be its number of rows.
[[nodiscard]] bool overrides_counts(const History& history, const BrokerFacts& broker,
                                    const Intent& intent);

/// Checks that an answer after recovery has only the flags that no healing would take away.
[[nodiscard]] std::optional<std::string> check_recovered(const AnswerCase& answer);

}  // namespace cuvee::sim::check
