#include "sim/check/stages.h"

#include <algorithm>
#include <set>

#include "broker/protocol/text.h"
#include "sim/check/tokens.h"

namespace cuvee::sim::check {
namespace {

/// One reading of a table. Its name is empty if no server was asked for that table.
struct LeafCase {
  std::string name;
  Intent intent;
};

std::vector<LeafCase> leaves_of(const AnswerCase& answer) {
  std::vector<LeafCase> leaves;
  std::set<std::string> asked;
  for (const Exchange& exchange : answer.exchanges) {
    if (std::ranges::count(leaves, exchange.leaf, &LeafCase::name) == 0) {
      leaves.push_back({exchange.leaf, answer.intent.on_table(exchange.leaf_table())});
      asked.insert(to_lower(leaves.back().intent.table));
    }
  }
  for (const std::string& table : answer.intent.tables) {
    Intent intent = answer.intent.on_table(table);
    // A name that stands for no table is that of a WITH query.
    if (asked.insert(to_lower(table)).second &&
        !find_readings(answer.history, answer.facts, intent, answer.window).empty()) {
      leaves.push_back({{}, std::move(intent)});
    }
  }
  return leaves;
}

bool is_named_by_with(const std::string& name, const std::vector<SqlToken>& tokens) {
  for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
    if ((tokens[at - 1].is("WITH") || tokens[at - 1].is(",")) &&
        equals_ignoring_case(tokens[at].text, name) &&
        (tokens[at + 1].is("AS") || tokens[at + 1].is("("))) {
      return true;
    }
  }
  return false;
}

/// A broker that has lost its ZooKeeper may answer, flagged, over a table that is long gone.
bool model_lacks_a_table(const AnswerCase& answer, const std::vector<LeafCase>& leaves) {
  return std::ranges::any_of(answer.intent.tables, [&](const std::string& table) {
    const auto reads_it = [&](const LeafCase& leaf) {
      return equals_ignoring_case(leaf.intent.table, table);
    };
    return std::ranges::none_of(leaves, reads_it) &&
           !is_named_by_with(table, split_sql(answer.model));
  });
}

/// A leaf whose shards were all skipped is not on the wire. If rows do not obey the sharding key,
/// it has fewer of them than the other leaves of its table.
bool may_have_skipped_a_leaf(const Intent& intent, const std::vector<LeafCase>& leaves) {
  return std::ranges::any_of(intent.sharding_keys, [&](const auto& keyed) {
    const auto is_it = [&](const std::string& table) {
      return equals_ignoring_case(table, keyed.first);
    };
    return std::ranges::count_if(intent.tables, is_it) >
           std::ranges::count_if(leaves, is_it, [](const auto& leaf) { return leaf.intent.table; });
  });
}

/// Whether one table of a model can stand for both.
bool hold_the_same(const ModelTable& first, const ModelTable& second, bool servers_count) {
  return first.bound == second.bound &&
         std::ranges::is_permutation(
             first.parts, second.parts, [&](const auto& left, const auto& right) {
               return left.content == right.content && left.cluster == right.cluster &&
                      left.hidden == right.hidden &&
                      (!servers_count || left.server == right.server);
             });
}

class StageSearch {
 public:
  StageSearch(const AnswerCase& answer, Reference& reference)
      : answer_(answer), search_(reference), leaves_(leaves_of(answer)) {}

  Verdict run() {
    return search_replies(answer_, search_,
                          [&](const Choice& chosen) { return try_leaves(chosen); });
  }

 private:
  /// Explains the first leaf that is not yet in `tables_`, and then the rest.
  bool try_leaves(const Choice& chosen) {
    if (tables_.size() == leaves_.size()) {
      return try_model();
    }
    const LeafCase& leaf = leaves_[tables_.size()];
    Choice own;
    std::ranges::copy_if(chosen, std::back_inserter(own),
                         [&](const Exchange* reply) { return reply->leaf == leaf.name; });
    static const std::deque<Exchange> none;
    const AnswerCase part =
        answer_.about(leaf.intent, leaf.name.empty() ? none : answer_.exchanges);
    return explain_table(part, own, search_, [&](const ModelTable* table) {
      tables_.push_back(table);
      const bool is_explained = try_leaves(chosen);
      tables_.pop_back();
      return is_explained;
    });
  }

  bool try_model() {
    search_.verdict.depth = std::max(search_.verdict.depth, Verdict::Depth::wire);
    if (std::ranges::count(tables_, nullptr) > 0 || answer_.model.empty() ||
        answer_.intent.drops_rows || may_have_skipped_a_leaf(answer_.intent, leaves_) ||
        (answer_.is_flagged && model_lacks_a_table(answer_, leaves_))) {
      return true;
    }
    std::vector<const ModelTable*> shown;
    for (const ModelTable* table : tables_) {
      const auto twin = std::ranges::find_if(shown, [&](const ModelTable* other) {
        return equals_ignoring_case(other->name, table->name);
      });
      if (twin == shown.end()) {
        shown.push_back(table);
      } else if (!hold_the_same(**twin, *table,
                                answer_.model.find("$hostName") != std::string::npos)) {
        return true;  // The leaves may have seen different rows, and a model has each table once.
      }
    }
    return compare_rows_of(answer_, shown, search_);
  }

  const AnswerCase& answer_;
  Search search_;
  std::vector<LeafCase> leaves_;
  std::vector<const ModelTable*> tables_;
};

}  // namespace

Verdict judge_stages(const AnswerCase& answer, Reference& reference) {
  return StageSearch(answer, reference).run();
}

}  // namespace cuvee::sim::check
