#include <algorithm>
#include <iterator>
#include <numeric>

#include "sim/check/search/search.h"

namespace cuvee::sim::check {
namespace {

/// A shard that the sharding key has spared must still hold no row that obeys the key and matches,
/// so those stay for the model to find. No row is known to obey a key that is not a plain column.
void hide_misplaced_rows(ModelTable::Part& part, const std::string& key, const ShardList& list,
                         std::size_t shard) {
  const Batch& rows = part.content->rows;
  const Field* field = part.content->schema.find_ignoring_case(key);
  const Column* keys = field != nullptr ? &rows.columns[*rows.find(field->name)] : nullptr;
  const auto own = list.weights.begin() + static_cast<std::ptrdiff_t>(shard);
  const std::int64_t first = std::reduce(list.weights.begin(), own);
  const std::int64_t total = std::reduce(own, list.weights.end(), first);
  const auto obeys = [&](std::size_t row) {
    if (keys == nullptr || keys->storage() != Storage::integer || keys->is_null(row)) {
      return false;
    }
    std::int64_t remainder = keys->integer(row) % total;
    remainder += remainder < 0 ? total : 0;
    return remainder >= first && remainder < first + *own;
  };
  part.hidden.resize(rows.row_count());
  for (std::size_t row = 0; row < rows.row_count(); ++row) {
    part.hidden[row] = part.hidden[row] || !obeys(row);
  }
}

struct ShardSearch {
  const AnswerCase& answer;
  const ShardCall& call;
  const ShardList& list;
  const std::string* key;  ///< Null unless shards may be skipped by one.
  const Choice& chosen;
  Search& search;
  const std::function<bool(const ModelTable*)>& accept;

  /// `known` has the rows of the shards before that one, or nothing if they cannot be known.
  [[nodiscard]] bool try_from(std::size_t shard, const std::optional<ModelTable>& known) const {
    if (shard == list.clusters.size()) {
      return accept(known && known->schema != nullptr ? &*known : nullptr);
    }
    Intent intent = answer.intent;
    intent.table = call.table;
    intent.shard = list.clusters[shard];
    intent.counts_replicas = call.all_replicas;
    Choice own;
    std::ranges::copy_if(chosen, std::back_inserter(own),
                         [&](const Exchange* reply) { return reply->cluster == intent.shard; });
    const bool may_be_spared =
        own.empty() && intent.may_need_no_server && (key != nullptr || answer.exchanges.empty());
    static const std::deque<Exchange> none;
    bool has_table = false;
    return explain_table(answer.about(intent, may_be_spared ? none : answer.exchanges), own, search,
                         [&](const ModelTable* table) {
                           has_table = true;
                           return try_from(shard + 1, joined(known, table, shard, may_be_spared));
                         }) ||
           (!has_table && (may_be_spared || (own.empty() && answer.is_flagged)) &&
            try_from(shard + 1, known));
  }

  [[nodiscard]] std::optional<ModelTable> joined(std::optional<ModelTable> all,
                                                 const ModelTable* more, std::size_t shard,
                                                 bool may_be_spared) const {
    if (!all || more == nullptr) {
      return std::nullopt;
    }
    if (all->schema == nullptr || (all->parts.empty() && !more->parts.empty())) {
      all->schema = more->schema;
    }
    for (ModelTable::Part part : more->parts) {
      part.shard_number = static_cast<std::int64_t>(shard + 1);
      if (may_be_spared && key != nullptr) {
        hide_misplaced_rows(part, *key, list, shard);
      }
      all->parts.push_back(std::move(part));
    }
    return all;
  }
};

}  // namespace

bool explain_shards(const AnswerCase& answer, const ShardCall& call, const Choice& chosen,
                    Search& search, const std::function<bool(const ModelTable*)>& accept) {
  const auto& keys = answer.intent.sharding_keys;
  const auto key = keys.find(answer.intent.table);
  const ShardSearch shards{answer,
                           call,
                           answer.facts.shard_lists.at(call.list),
                           key == keys.end() ? nullptr : &key->second,
                           chosen,
                           search,
                           accept};
  return shards.try_from(0, ModelTable{.name = answer.intent.table,
                                       .null_handling = answer.intent.null_handling,
                                       .unifies_defaults = true,
                                       .numbers_shards = !call.all_replicas});
}

}  // namespace cuvee::sim::check
