#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <tuple>

#include "broker/base/text.h"
#include "sim/check/search/search.h"

namespace cuvee::sim::check {
namespace {

/// One scan of a table. The name is empty if no server was asked.
struct LeafCase {
  std::string name;
  Intent intent;
};

/// Lists the leaves on the wire, and one more for each table that has a scan which they do not
/// stand for. Any leaf of a table stands for all its scans, unless a sharding key lets each skip
/// other shards.
std::vector<LeafCase> leaves_of(const AnswerCase& answer) {
  std::vector<LeafCase> leaves;
  std::map<std::string, int> spare;  // By table, the leaves on the wire that no scan has taken.
  for (const Exchange& exchange : answer.exchanges) {
    if (std::ranges::count(leaves, exchange.leaf, &LeafCase::name) == 0) {
      leaves.push_back({exchange.leaf, answer.intent.on_table(exchange.leaf_table())});
      ++spare[to_lower(leaves.back().intent.table)];
    }
  }
  std::set<std::string> unasked;
  for (const std::string& table : answer.intent.tables) {
    if (int& count = spare[to_lower(table)]; count > 0) {
      count -= answer.intent.sharding_keys.contains(table) ? 1 : 0;
    } else if (Intent intent = answer.intent.on_table(table);
               unasked.insert(to_lower(table)).second &&
               !resolve_table(answer.history, answer.facts, intent, answer.table_window())
                    .empty()) {
      leaves.push_back({{}, std::move(intent)});
    }
  }
  return leaves;
}

/// Whether one table of a model can stand for `first` and `second`.
bool hold_the_same(const ModelTable& first, const ModelTable& second, bool servers_count) {
  const auto contents_of = [servers_count](const ModelTable& table) {
    std::multiset<std::tuple<const Segment*, std::string_view, std::vector<bool>>> contents;
    for (const ModelTable::Part& part : table.parts) {
      const bool hides_rows = std::ranges::count(part.hidden, true) > 0;
      contents.emplace(part.content, servers_count ? part.server : "",
                       hides_rows ? part.hidden : std::vector<bool>());
    }
    return contents;
  };
  const auto cuts_of = [](const ModelTable& table) {
    std::map<const Segment*, std::optional<TimeBound>> cuts;
    for (const ModelTable::Part& part : table.parts) {
      cuts[part.content] = part.bound;
    }
    return cuts;
  };
  return cuts_of(first) == cuts_of(second) && contents_of(first) == contents_of(second);
}

class LeafSearch {
 public:
  LeafSearch(const AnswerCase& answer, Reference& reference)
      : answer_(answer), search_{reference}, leaves_(leaves_of(answer)) {}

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
        answer_.intent.drops_rows) {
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

Verdict judge_leaves(const AnswerCase& answer, Reference& reference) {
  return LeafSearch(answer, reference).run();
}

}  // namespace cuvee::sim::check
