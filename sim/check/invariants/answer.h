#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "broker/wire/broker_response.h"
#include "sim/check/invariants/choices.h"
#include "sim/check/invariants/coverage.h"
#include "sim/check/model/reference.h"
#include "sim/check/record/conditions.h"
#include "sim/check/record/wire_log.h"

namespace cuvee::sim::check {

/// An answer to a query on one table, with all that bears on it.
struct AnswerCase {
  const History& history;
  const Conditions& conditions;
  const std::string& broker;
  const BrokerFacts& facts;
  const Intent& intent;
  const std::string& model;
  const std::deque<Exchange>& exchanges;
  const BrokerResponse& response;
  bool is_flagged = false;
  Instant began;
  Window window;  ///< It ends when the query ended.

  /// The one that it breaks if it is wrong.
  [[nodiscard]] const char* invariant() const {
    return is_flagged ? "counted-once" : "complete-or-flagged";
  }
  /// Within which it must find its tables: a flag excuses any staleness.
  [[nodiscard]] Window table_window() const {
    return {is_flagged ? always : window.from, window.until};
  }
  /// The same answer, seen as one to a part of its query.
  [[nodiscard]] AnswerCase about(const Intent& part, const std::deque<Exchange>& asked) const {
    return {history, conditions, broker,     facts, part,  model,
            asked,   response,   is_flagged, began, window};
  }
};

struct Verdict {
  /// How far the answer could be checked: there may be too many ways to explain it.
  enum class Depth { none, wire, rows };

  Depth depth = Depth::none;
  std::optional<Finding> finding;
};

/// What the parts of one search for an explanation share.
struct Search {
  explicit Search(Reference& models);

  /// Notes what stood in the way of an explanation. Gives false, for the caller to return.
  bool note(Finding finding);

  Reference& reference;
  Effort effort;
  Verdict verdict;  ///< Its finding is of the explanation that has got furthest.
};

/// Offers `accept` each choice of the replies that adds up to the response's counts.
[[nodiscard]] Verdict search_replies(const AnswerCase& answer, Search& search,
                                     const std::function<bool(const Choice&)>& accept);
/// Whether the answer's rows are those of its model over these tables.
[[nodiscard]] bool compare_rows_of(const AnswerCase& answer,
                                   std::span<const ModelTable* const> tables, Search& search);

/// Searches for an explanation under which the answer is right: a meaning of the table's name, a
/// choice of the replies received, a moment of each table, and a copy of each segment.
[[nodiscard]] Verdict judge_answer(const AnswerCase& answer, Reference& reference);

}  // namespace cuvee::sim::check
