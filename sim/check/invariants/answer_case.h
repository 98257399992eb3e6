#pragma once

#include "broker/wire/broker_response.h"
#include "sim/check/invariants/invariant.h"
#include "sim/check/model/resolution.h"
#include "sim/check/record/fault_history.h"
#include "sim/check/record/wire_log.h"

// What the checks of an answer are given, and what they give back.
namespace cuvee::sim::check {

/// One answer to be judged, with everything in the record that bears on it.
struct AnswerCase {
  const History& history;
  const FaultHistory& faults;
  const std::string& broker;
  const BrokerFacts& facts;
  const Intent& intent;
  const std::string& model;
  const std::deque<Exchange>& exchanges;
  const BrokerResponse& response;
  bool is_flagged = false;
  Instant began;
  TimeWindow window;  ///< The state that the answer may show. It ends when the query ended.

  /// The invariant that the answer breaks if it is wrong.
  [[nodiscard]] Invariant invariant() const {
    return is_flagged ? Invariant::counted_once : Invariant::complete_or_flagged;
  }
  /// The window in which the answer must find its tables. A flag excuses any staleness.
  [[nodiscard]] TimeWindow table_window() const {
    return {is_flagged ? always : window.from, window.until};
  }
};

/// Replies that a broker has merged into its answer.
using Replies = std::vector<const Exchange*>;

/// Something wrong with an answer, on one way of explaining it.
struct Finding {
  /// How far the explanation got. The search reports the finding that got furthest.
  enum class Phase { counts, table, segments, boundary, documents, model, rows };

  Phase phase = Phase::counts;
  Invariant invariant;
  std::string summary;
  std::vector<std::string> evidence;
};

}  // namespace cuvee::sim::check
