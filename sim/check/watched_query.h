#pragma once

#include <deque>
#include <optional>
#include <string>

#include "broker/wire/broker_response.h"
#include "sim/check/invariants/answer.h"
#include "sim/check/record/intent.h"
#include "sim/check/record/wire_log.h"

namespace cuvee::sim::check {

/// What the checker knows of one query that a client has sent.
struct WatchedQuery {
  Question question;
  bool is_recovery = false;
  bool is_answered = false;
  // Known once a broker has begun it.
  std::string broker;
  std::string id;
  Intent intent;
  const std::deque<Exchange>* exchanges = nullptr;
  Instant began;
  Duration paused_before{};
  std::optional<Instant> ended;
  NameMap<Instant> heard;  ///< When it ended: the broker may restart before the answer arrives.
};

/// What is wrong with the segments and rows of its answer, or with its silence on a lost cluster.
/// Adds to `counts` how far it could be checked.
[[nodiscard]] std::optional<Finding> judge_content(const WatchedQuery& query,
                                                   const AnswerCase& answer, Reference& reference,
                                                   CheckCounts& counts);

/// The finding, with the query's SQL, requests and flags as further evidence. `response` may be
/// null.
[[nodiscard]] Violation violation_by(const WatchedQuery& query, const std::string& tag,
                                     Finding finding, const BrokerResponse* response, Instant now);

}  // namespace cuvee::sim::check
