#include "sim/check/watched_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace cuvee::sim::check {
namespace {

constexpr std::size_t exchanges_shown_max = 12;

void add_requests(const WatchedQuery& query, std::vector<std::string>& evidence) {
  evidence.push_back(fmt::format("{} began it at {}, as request {}", query.broker,
                                 to_string(query.began.time_since_epoch()), query.id));
  const std::deque<Exchange>& exchanges = *query.exchanges;
  for (std::size_t index = 0; index < std::min(exchanges.size(), exchanges_shown_max); ++index) {
    evidence.push_back(describe(exchanges[index]));
  }
  if (exchanges.size() > exchanges_shown_max) {
    evidence.push_back(fmt::format("and {} more", exchanges.size() - exchanges_shown_max));
  }
}

}  // namespace

Violation violation_by(const WatchedQuery& query, const std::string& tag, Finding finding,
                       const BrokerResponse* response, Instant now) {
  std::vector<std::string> evidence = std::move(finding.evidence);
  evidence.insert(evidence.begin(), "query: " + query.question.sql);
  if (!query.broker.empty()) {
    add_requests(query, evidence);
  }
  if (response != nullptr) {
    for (const QueryError& error : response->errors) {
      evidence.push_back(fmt::format("flagged {}: {}", to_number(error.code), error.message));
    }
  }
  if (query.is_recovery && finding.invariant == "complete-or-flagged") {
    finding.invariant = "recovery";
  }
  return {std::move(finding.invariant), now, tag, std::move(finding.summary), std::move(evidence)};
}

}  // namespace cuvee::sim::check
