#pragma once

#include <functional>
#include <span>

#include "sim/check/model/reference.h"
#include "sim/check/record/shard_call.h"
#include "sim/check/search/choices.h"

// The checker does not see which replies a broker used, nor how old its routes were. So it searches
// for an explanation under which the answer is right: a choice of the replies received, a
// resolution of the table's name, a moment of each table, and a copy of each segment. An answer
// that has none breaks complete-or-flagged, or counted-once if it is flagged.
namespace cuvee::sim::check {

/// Checks the segments and rows of an answer, and adds to `counts` how far that was possible.
[[nodiscard]] std::optional<Finding> check_content(const AnswerCase& answer, Reference& reference,
                                                   CheckCounts& counts);

// The rest of this header is for the files of this folder.

struct Verdict {
  /// How far the answer could be checked: there may be too many ways to explain it.
  enum class Depth { none, wire, rows };

  Depth depth = Depth::none;
  std::optional<Finding> finding;
};

/// What the parts of one search for an explanation share.
struct Search {
  /// Notes what stood in the way of an explanation. Gives false, for the caller to return.
  bool note(Finding finding);

  Reference& reference;
  SearchBudget budget{200'000};
  Verdict verdict;  ///< Holds the finding of the explanation that has got furthest.
};

/// Offers `accept` each choice of the replies that adds up to the response's counts.
[[nodiscard]] Verdict search_replies(const AnswerCase& answer, Search& search,
                                     const std::function<bool(const Choice&)>& accept);
/// Whether the answer's rows are those of its model over these tables.
[[nodiscard]] bool compare_rows_of(const AnswerCase& answer,
                                   std::span<const ModelTable* const> tables, Search& search);

/// Offers `accept` each content of the query's table that the chosen replies allow, or null if it
/// cannot be known. Says whether it took one.
[[nodiscard]] bool explain_table(const AnswerCase& answer, const Choice& chosen, Search& search,
                                 const std::function<bool(const ModelTable*)>& accept);

/// Does for a call of cluster() what explain_table() does for a table. Each shard must be explained
/// as a physical table of its cluster is, with a time boundary of its own, and `accept` is offered
/// their rows together.
[[nodiscard]] bool explain_shards(const AnswerCase& answer, const ShardCall& call,
                                  const Choice& chosen, Search& search,
                                  const std::function<bool(const ModelTable*)>& accept);

/// Judges the answer to a multi-stage query. Each of its leaves must be explained as the answer to
/// a query on one table is, and the model then runs over the tables that those explanations give.
[[nodiscard]] Verdict judge_leaves(const AnswerCase& answer, Reference& reference);

}  // namespace cuvee::sim::check
