#include "sim/check/invariants/deadline.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/check/model/resolution.h"

namespace cuvee::sim::check {
namespace {

constexpr Duration deadline_allowance = 100ms;

}  // namespace

TimeoutRange find_timeouts(const History& history, const BrokerFacts& broker,
                           const Intent& intent) {
  if (intent.timeout) {
    return {*intent.timeout, *intent.timeout};
  }
  std::vector<Duration> timeouts;
  const auto consider = [&](std::optional<std::int64_t> milliseconds) {
    const std::int64_t capped = std::min(milliseconds.value_or(0), to_milliseconds(24h * 365));
    timeouts.push_back(milliseconds ? 1ms * capped : broker.query_timeout);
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
          consider(moment.value.query.timeout_ms);
        }
      }
    }
  }
  for (const std::string& table : intent.tables) {
    const TimeoutRange own = find_timeouts(history, broker, intent.on_table(table));
    timeouts.insert(timeouts.end(), {own.shortest, own.longest});
  }
  if (timeouts.empty()) {
    consider(std::nullopt);
  }
  return {std::ranges::min(timeouts), std::ranges::max(timeouts)};
}

std::optional<std::string> check_deadline(const History& history, const BrokerFacts& broker,
                                          const Intent& intent, Duration took) {
  if (took <= deadline_allowance) {
    return std::nullopt;
  }
  const Duration timeout = find_timeouts(history, broker, intent).longest;
  if (took <= timeout + deadline_allowance) {
    return std::nullopt;
  }
  return fmt::format("the broker spent {} on it, and its timeout is {}", to_string(took),
                     to_string(timeout));
}

}  // namespace cuvee::sim::check
