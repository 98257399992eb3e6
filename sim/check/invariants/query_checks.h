#pragma once

#include <optional>
#include <string>

#include "sim/check/invariants/answer.h"

// The rules that need no search. Each gives a summary of what is wrong, or nothing.
namespace cuvee::sim::check {

/// Every request stays in the query's database, and goes to a table and a cluster that it asks for.
[[nodiscard]] std::optional<std::string> check_isolation(const History& history,
                                                         const BrokerFacts& broker,
                                                         const Intent& intent,
                                                         const std::deque<Exchange>& exchanges);

/// `took` leaves out the time for which the broker was paused.
[[nodiscard]] std::optional<std::string> check_deadline(const History& history,
                                                        const BrokerFacts& broker,
                                                        const Intent& intent, Duration took);

/// partialResult is true exactly when the response gives a reason.
[[nodiscard]] std::optional<std::string> check_flag(const AnswerCase& answer);

/// An unflagged answer needs a recent word from the ZooKeeper of each cluster that it speaks for,
/// even if it has no rows. `heard` is by cluster, since the broker last started.
[[nodiscard]] std::optional<std::string> check_contact(const AnswerCase& answer,
                                                       const NameMap<Instant>& heard);

/// Whether the expressionOverrideMap of the query's table replaces a count, so that its COUNT(*)
/// need not be its number of rows.
[[nodiscard]] bool overrides_counts(const History& history, const BrokerFacts& broker,
                                    const Intent& intent);

/// After recovery, an answer has only the flags that no healing would take away.
[[nodiscard]] std::optional<std::string> check_recovered(const AnswerCase& answer);

}  // namespace cuvee::sim::check
