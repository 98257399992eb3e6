#include "sim/check/record/query_record.h"

#include <fmt/core.h>

#include <algorithm>

namespace cuvee::sim::check {
namespace {

constexpr std::size_t exchanges_shown_max = 12;

void add_requests(const QueryRecord& query, std::vector<std::string>& evidence) {
  evidence.push_back(fmt::format("{} began it at {}, as request {}", query.broker,
                                 to_string(query.began.time_since_epoch()), query.id));
  const std::deque<Exchange>& exchanges = *query.exchanges;
  for (std::size_t index = 0; index < std::min(exchanges.size(), exchanges_shown_max); ++index) {
    const bool is_merged = std::ranges::count(query.claims.merges, exchanges[index].request_id,
                                              &MergeClaim::request_id) > 0;
    evidence.push_back(describe(exchanges[index]) + (is_merged ? ", merged" : ""));
  }
  if (exchanges.size() > exchanges_shown_max) {
    evidence.push_back(fmt::format("and {} more", exchanges.size() - exchanges_shown_max));
  }
}

}  // namespace

std::vector<std::string> with_context(std::vector<std::string> evidence, const QueryRecord& query,
                                      const BrokerResponse* response) {
  evidence.insert(evidence.begin(), "query: " + query.question.sql);
  if (!query.broker.empty()) {
    add_requests(query, evidence);
  }
  if (response != nullptr) {
    for (const QueryError& error : response->errors) {
      evidence.push_back(fmt::format("flagged {}: {}", to_number(error.code), error.message));
    }
  }
  return evidence;
}

}  // namespace cuvee::sim::check
