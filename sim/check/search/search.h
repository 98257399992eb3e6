#pragma once

#include <functional>
#include <span>

#include "sim/check/model/reference.h"
#include "sim/check/record/shard_call.h"
#include "sim/check/search/choices.h"
#include "sim/check/search/readings.h"

// The broker says which replies it has merged and which segments it has pruned, and each server
// says which copies it has read. The invariants leave open how old the broker's routes may be, so
// the checker searches for a state under which the answer is right: a resolution of each table's
// name, and a moment of each physical table. An answer that has none breaks complete-or-flagged, or
// counted-once if it is flagged.
namespace cuvee::sim::check {

/// Checks the segments and rows of an answer, and adds to `counts` how far that was possible.
[[nodiscard]] std::optional<Finding> check_content(const AnswerCase& answer,
                                                   const QueryClaims& claims, Reference& reference,
                                                   CheckCounts& counts);

// The rest of this header is for the files of this folder.

/// What the parts of one search for an explanation share.
struct Search {
  /// Notes what stood in the way of an explanation. Gives false, for the caller to return.
  bool note(Finding found);

  Reference& reference;
  SearchBudget budget{200'000};
  std::optional<Finding> finding;  ///< That of the explanation which has got furthest.
};

/// Is offered the rows of a table, and says whether they explain the answer. It is offered null if
/// a server has read a copy that the checker does not know.
using AcceptTable = std::function<bool(const ModelTable*)>;

/// Offers `accept` each content of its table that the reading allows. Says whether it took one.
[[nodiscard]] bool explain_table(const AnswerCase& answer, const Reading& reading, Search& search,
                                 const AcceptTable& accept);

/// Does for a call of cluster() what explain_table() does for a table. Each shard must be explained
/// as a physical table of its cluster is, with a time boundary of its own, and `accept` is offered
/// their rows together.
[[nodiscard]] bool explain_shards(const AnswerCase& answer, const ShardCall& call,
                                  const Reading& reading, Search& search,
                                  const AcceptTable& accept);

}  // namespace cuvee::sim::check
