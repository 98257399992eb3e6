#include "sim/check/invariants/deadline.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/check/model/resolution.h"

namespace cuvee::sim::check {
namespace {

constexpr Duration deadline_allowance = 100ms;

/// The longest timeout that the query's table has ever had.
Duration longest_table_timeout(const History& history, const BrokerFacts& broker,
                               const Intent& intent) {
  std::optional<Duration> longest;
  const auto consider = [&](std::optional<std::int64_t> milliseconds) {
    const std::int64_t capped = std::min(milliseconds.value_or(0), to_milliseconds(24h * 365));
    longest = std::max(longest, std::optional(milliseconds ? 1ms * capped : broker.query_timeout));
  };
  if (!intent.called_clusters.empty()) {
    consider(std::nullopt);  // A remote table's own timeout does not apply.
  }
  for (const Resolution& resolution : resolve_table(history, broker, intent, all_time)) {
    if (resolution.logical != nullptr) {
      consider(resolution.logical->query.timeout_ms);
      continue;
    }
    for (const SourceTable& source : resolution.sources) {
      for (const auto& moment : source.history->moments().during(always, never)) {
        if (moment.value.exists) {
          consider(moment.value.timeout_ms);
        }
      }
    }
  }
  for (const std::string& table : intent.tables) {
    longest = std::max(
        longest, std::optional(longest_table_timeout(history, broker, intent.on_table(table))));
  }
  return longest.value_or(broker.query_timeout);
}

}  // namespace

std::optional<std::string> check_deadline(const History& history, const BrokerFacts& broker,
                                          const Intent& intent, Duration took) {
  if (took <= deadline_allowance) {
    return std::nullopt;
  }
  const Duration timeout =
      intent.timeout ? *intent.timeout : longest_table_timeout(history, broker, intent);
  if (took <= timeout + deadline_allowance) {
    return std::nullopt;
  }
  return fmt::format("the broker spent {} on it, and its timeout is {}", to_string(took),
                     to_string(timeout));
}

}  // namespace cuvee::sim::check
