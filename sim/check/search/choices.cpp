#include "sim/check/search/choices.h"

#include <algorithm>

namespace cuvee::sim::check {
namespace {

struct ReplySearch {
  const Choice& replies;
  Overlap overlap;
  SearchBudget& budget;
  const std::function<bool(const Choice&)>& accept;
  Choice chosen;

  /// `on_offer` is the number of segments in the replies from `next` on.
  bool extend(std::size_t next, const ReplyStats& wanted, std::int64_t on_offer) {
    if (wanted.segments == 0) {
      return wanted == ReplyStats{} && accept(chosen);
    }
    for (; next < replies.size() && on_offer >= wanted.segments && budget.spend(); ++next) {
      const Exchange& reply = *replies[next];
      on_offer -= reply.stats.segments;
      const ReplyStats rest{wanted.segments - reply.stats.segments,
                            wanted.docs_scanned - reply.stats.docs_scanned,
                            wanted.total_docs - reply.stats.total_docs};
      if (rest.segments < 0 || rest.docs_scanned < 0 || rest.total_docs < 0 || clashes(reply)) {
        continue;
      }
      chosen.push_back(&reply);
      if (extend(next + 1, rest, on_offer)) {
        return true;
      }
      chosen.pop_back();
    }
    return false;
  }

  [[nodiscard]] bool clashes(const Exchange& reply) const {
    return overlap == Overlap::forbidden && std::ranges::any_of(chosen, [&](const Exchange* other) {
             return find_shared_segment(reply, *other) != nullptr;
           });
  }
};

}  // namespace

bool choose_replies(const Choice& replies, const ReplyStats& total, Overlap overlap,
                    SearchBudget& budget, const std::function<bool(const Choice&)>& accept) {
  std::int64_t on_offer = 0;
  for (const Exchange* reply : replies) {
    on_offer += reply->stats.segments;
  }
  return ReplySearch{replies, overlap, budget, accept}.extend(0, total, on_offer);
}

}  // namespace cuvee::sim::check
