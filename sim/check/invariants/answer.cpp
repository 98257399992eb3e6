#include "sim/check/invariants/answer.h"

#include <fmt/format.h>

#include <utility>

#include "sim/check/invariants/table_search.h"
#include "sim/check/model/model.h"

namespace cuvee::sim::check {
namespace {

constexpr std::size_t search_steps_max = 200'000;
constexpr std::size_t steps_for_a_model = 400;

bool note_overlap(Search& search, const Choice& chosen) {
  for (auto left = chosen.begin(); left != chosen.end(); ++left) {
    for (auto right = left + 1; right != chosen.end(); ++right) {
      if (const std::string* segment = find_shared_segment(**left, **right)) {
        search.note(
            {Finding::Stage::counts, "counted-once",
             fmt::format("it counts segment {} of {}/{} twice, from {} and from {}", *segment,
                         (*left)->cluster, (*left)->table, (*left)->server, (*right)->server)});
        return true;
      }
    }
  }
  return false;
}

}  // namespace

Search::Search(Reference& models) : reference(models), effort(search_steps_max) {}

bool Search::note(Finding finding) {
  if (!verdict.finding || finding.stage > verdict.finding->stage) {
    verdict.finding = std::move(finding);
  }
  return false;
}

Verdict search_replies(const AnswerCase& answer, Search& search,
                       const std::function<bool(const Choice&)>& accept) {
  Choice replies;
  for (const Exchange& exchange : answer.exchanges) {
    if (exchange.answered <= answer.window.until &&
        (answer.is_flagged ? exchange.has_rows : exchange.is_whole())) {
      replies.push_back(&exchange);
    }
  }
  const QueryStatistics& statistics = answer.response.statistics;
  const Tally total{statistics.segments_queried, statistics.docs_scanned, statistics.total_docs};
  const Overlap overlap = answer.intent.counts_replicas ? Overlap::allowed : Overlap::forbidden;
  if (choose_replies(replies, total, overlap, search.effort, accept)) {
    return {search.verdict.depth};
  }
  if (search.effort.is_spent()) {
    return {};
  }
  if (!search.verdict.finding &&
      !choose_replies(replies, total, Overlap::allowed, search.effort,
                      [&](const Choice& chosen) { return note_overlap(search, chosen); })) {
    search.note({Finding::Stage::counts, answer.invariant(),
                 fmt::format("it claims {}, which no choice of the {} received adds up to",
                             describe(total), answer.is_flagged ? "replies" : "whole replies")});
  }
  return search.verdict;
}

bool compare_rows_of(const AnswerCase& answer, std::span<const ModelTable* const> tables,
                     Search& search) {
  search.verdict.depth = Verdict::Depth::rows;
  search.effort.spend(steps_for_a_model);
  static const Batch no_rows;
  auto difference =
      compare_with_model(search.reference, tables, answer.model,
                         answer.response.rows ? *answer.response.rows : no_rows, answer.facts.zone);
  if (!difference) {
    return search.note({Finding::Stage::model, "model",
                        "SQLite refuses the model: " + difference.error().message});
  }
  return difference->empty() ||
         search.note({Finding::Stage::rows, answer.invariant(),
                      answer.is_flagged ? "its rows are wrong for the replies that it counts"
                                        : "it is not flagged, but its rows are wrong",
                      *std::move(difference)});
}

Verdict judge_answer(const AnswerCase& answer, Reference& reference) {
  Search search(reference);
  return search_replies(answer, search, [&](const Choice& chosen) {
    return explain_table(answer, chosen, search, [&](const ModelTable* table) {
      return table == nullptr || compare_rows_of(answer, {&table, 1}, search);
    });
  });
}

}  // namespace cuvee::sim::check
