#include "sim/check/watched_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "sim/check/invariants/query_checks.h"
#include "sim/check/invariants/stages.h"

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

std::optional<Finding> judge_content(const WatchedQuery& query, const AnswerCase& answer,
                                     Reference& reference, CheckCounts& counts) {
  const Intent::Shape shape = query.intent.shape;
  if (answer.is_flagged && !answer.response.rows) {
    ++counts.refusals;
  } else if (shape == Intent::Shape::one_table || shape == Intent::Shape::stages) {
    Verdict verdict = shape == Intent::Shape::stages ? judge_stages(answer, reference)
                                                     : judge_answer(answer, reference);
    counts.by_wire += verdict.depth >= Verdict::Depth::wire ? 1 : 0;
    counts.by_rows += verdict.depth == Verdict::Depth::rows ? 1 : 0;
    if (verdict.finding) {
      return std::move(verdict.finding);
    }
  }
  const bool speaks_for_clusters = shape == Intent::Shape::one_table ||
                                   shape == Intent::Shape::plan || !answer.exchanges.empty();
  if (!answer.is_flagged && !query.is_recovery && query.ended && speaks_for_clusters) {
    if (std::optional<std::string> summary = check_contact(answer, query.heard)) {
      return Finding{.invariant = answer.invariant(), .summary = *std::move(summary)};
    }
  }
  return std::nullopt;
}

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
