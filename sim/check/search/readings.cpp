#include "sim/check/search/readings.h"

#include <fmt/format.h>

#include <algorithm>

#include "broker/base/text.h"
#include "sim/check/search/pruning.h"

namespace cuvee::sim::check {
namespace {

Finding false_claim(const AnswerCase& answer, std::string summary) {
  return {Finding::Phase::counts, answer.invariant(), std::move(summary)};
}

bool names_segment(const Pruning& pruning, std::string_view cluster, std::string_view table,
                   std::string_view segment) {
  return pruning.cluster == cluster && pruning.table == table &&
         std::ranges::binary_search(pruning.segments, segment);
}

Result<const Exchange*, Finding> find_merged_reply(const AnswerCase& answer,
                                                   const MergeClaim& merge) {
  const auto reply = std::ranges::find_if(answer.exchanges, [&](const Exchange& exchange) {
    return exchange.request_id == merge.request_id && exchange.answered <= answer.window.until;
  });
  if (reply == answer.exchanges.end()) {
    return false_claim(answer, "it merges a reply that no request of this query has received");
  }
  if (!reply->has_rows || (!answer.is_flagged && !reply->errors.empty())) {
    return false_claim(answer, fmt::format("it merges a reply from {} that has {}", reply->server,
                                           reply->has_rows ? "an error" : "no result"));
  }
  return &*reply;
}

std::optional<Finding> check_counters(const AnswerCase& answer, std::span<const Reading> readings) {
  ReplyStats sum;
  std::int64_t pruned = 0;
  for (const Reading& reading : readings) {
    for (const Exchange* reply : reading.merged) {
      sum += reply->stats;
    }
    for (const Pruning& pruning : reading.prunings) {
      pruned += std::ssize(pruning.segments);
    }
  }
  const QueryStatistics& statistics = answer.response.statistics;
  const ReplyStats given{statistics.segments_queried, statistics.docs_scanned,
                         statistics.total_docs, statistics.segments_processed,
                         statistics.segments_matched};
  if (given != sum) {
    return false_claim(answer, fmt::format("it counts {}, but the replies that it merges have {}",
                                           describe(given), describe(sum)));
  }
  if (statistics.segments_pruned_by_broker != pruned) {
    return false_claim(answer, fmt::format("it counts {} segments as pruned, but has pruned {}",
                                           statistics.segments_pruned_by_broker, pruned));
  }
  return std::nullopt;
}

void add_tables_without_leaves(const AnswerCase& answer, std::vector<Reading>& readings) {
  const Intent& intent = answer.intent;
  if (intent.shape == Intent::Shape::one_table && readings.empty()) {
    readings.push_back({.intent = intent, .may_read_nothing = intent.may_need_no_server});
  }
  for (const std::string& table : intent.tables) {
    const auto reads_it = [&](const Reading& reading) {
      return equals_ignoring_case(reading.intent.table, table);
    };
    if (std::ranges::none_of(readings, reads_it)) {
      readings.push_back({.intent = intent.on_table(table), .may_read_nothing = true});
    }
  }
}

}  // namespace

std::size_t Reading::times_pruned(std::string_view cluster, std::string_view table,
                                  std::string_view segment) const {
  return std::ranges::count_if(prunings, [&](const Pruning& pruning) {
    return names_segment(pruning, cluster, table, segment);
  });
}

bool Reading::rules_out(std::string_view cluster, std::string_view table, std::string_view segment,
                        const Segment& content) const {
  return std::ranges::count(spared_shards, cluster) == 0 &&
         std::ranges::any_of(prunings, [&](const Pruning& pruning) {
           return names_segment(pruning, cluster, table, segment) &&
                  !may_match(pruning.filter, content);
         });
}

Result<std::vector<Reading>, Finding> verify_claims(const AnswerCase& answer,
                                                    const QueryClaims& claims) {
  const Intent& intent = answer.intent;
  const bool is_single_stage =
      intent.shape == Intent::Shape::one_table || intent.shape == Intent::Shape::plan;
  std::vector<Reading> readings;
  for (const LeafClaim& leaf : claims.leaves) {
    readings.push_back({is_single_stage ? intent : intent.on_table(table_of_leaf(leaf.table)),
                        {},
                        leaf.prunings,
                        leaf.spared_shards});
    for (const Pruning& pruning : leaf.prunings) {
      if (std::optional<std::string> fault =
              check_pruning(answer, readings.back().intent, pruning)) {
        return false_claim(answer, *std::move(fault));
      }
    }
  }
  for (const MergeClaim& merge : claims.merges) {
    const auto leaf = std::ranges::find(claims.leaves, merge.leaf, &LeafClaim::leaf);
    if (leaf == claims.leaves.end()) {
      return false_claim(answer, "it merges a reply into a leaf that it has not prepared");
    }
    CUVEE_ASSIGN(const Exchange* reply, find_merged_reply(answer, merge));
    readings[leaf - claims.leaves.begin()].merged.push_back(reply);
  }
  if (std::optional<Finding> finding = check_counters(answer, readings)) {
    return *std::move(finding);
  }
  add_tables_without_leaves(answer, readings);
  return readings;
}

}  // namespace cuvee::sim::check
