#include "sim/check/search/search.h"

#include <fmt/format.h>

#include <utility>

#include "sim/check/model/comparison.h"

namespace cuvee::sim::check {
namespace {

constexpr std::size_t steps_for_a_model = 400;

Verdict judge_answer(const AnswerCase& answer, Reference& reference) {
  Search search{reference};
  return search_replies(answer, search, [&](const Choice& chosen) {
    return explain_table(answer, chosen, search, [&](const ModelTable* table) {
      return table == nullptr || compare_rows_of(answer, {&table, 1}, search);
    });
  });
}

}  // namespace

bool Search::note(Finding finding) {
  if (!verdict.finding || finding.phase > verdict.finding->phase) {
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
  const ReplyStats total{statistics.segments_queried, statistics.docs_scanned,
                         statistics.total_docs};
  const Overlap overlap = answer.intent.counts_replicas ? Overlap::allowed : Overlap::forbidden;
  if (choose_replies(replies, total, overlap, search.budget, accept)) {
    return {search.verdict.depth};
  }
  if (search.budget.is_spent()) {
    return {};
  }
  if (!search.verdict.finding &&
      !choose_replies(replies, total, Overlap::allowed, search.budget, [&](const Choice& chosen) {
        search.verdict.finding = check_disjoint(chosen);
        return search.verdict.finding.has_value();
      })) {
    search.note({Finding::Phase::counts, answer.invariant(),
                 fmt::format("it claims {}, which no choice of the {} received adds up to",
                             describe(total), answer.is_flagged ? "replies" : "whole replies")});
  }
  return search.verdict;
}

bool compare_rows_of(const AnswerCase& answer, std::span<const ModelTable* const> tables,
                     Search& search) {
  search.verdict.depth = Verdict::Depth::rows;
  search.budget.spend(steps_for_a_model);
  static const Batch no_rows;
  auto difference =
      compare_with_model(search.reference, tables, answer.model,
                         answer.response.rows ? *answer.response.rows : no_rows, answer.facts.zone);
  if (!difference) {
    return search.note({Finding::Phase::model, Invariant::bad_model,
                        "SQLite refuses the model: " + difference.error().message});
  }
  return difference->empty() ||
         search.note({Finding::Phase::rows, answer.invariant(),
                      answer.is_flagged ? "its rows are wrong for the replies that it counts"
                                        : "it is not flagged, but its rows are wrong",
                      *std::move(difference)});
}

std::optional<Finding> check_content(const AnswerCase& answer, Reference& reference,
                                     CheckCounts& counts) {
  Verdict verdict;
  if (answer.is_flagged && !answer.response.rows) {
    ++counts.refusals;
  } else if (answer.intent.shape == Intent::Shape::stages) {
    verdict = judge_leaves(answer, reference);
  } else if (answer.intent.shape == Intent::Shape::one_table) {
    verdict = judge_answer(answer, reference);
  }
  counts.by_wire += verdict.depth >= Verdict::Depth::wire ? 1 : 0;
  counts.by_rows += verdict.depth == Verdict::Depth::rows ? 1 : 0;
  return verdict.finding;
}

}  // namespace cuvee::sim::check
