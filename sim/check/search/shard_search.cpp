#include <fmt/format.h>

#include <algorithm>

#include "sim/check/search/search.h"

namespace cuvee::sim::check {
namespace {

struct ShardSearch {
  const AnswerCase& answer;
  const ShardCall& call;
  const ShardList& list;
  const std::string* key;  ///< Null unless shards may be spared by one.
  const Reading& whole;
  Search& search;
  const AcceptTable& accept;
  std::vector<const Schema*> schemas = {};  ///< Those of the shards that are explained so far.

  /// Which shard gives the columns depends on which were read, and on their types, so each is
  /// tried.
  [[nodiscard]] bool try_schemas(ModelTable all) const {
    const Schema* const first = all.schema;
    return accept(&all) || std::ranges::any_of(schemas, [&](const Schema* schema) {
             all.schema = schema;
             return schema != nullptr && first != nullptr && schema->fields != first->fields &&
                    std::ranges::is_permutation(schema->fields, first->fields, {}, &Field::name,
                                                &Field::name) &&
                    accept(&all);
           });
  }

  /// `known` has the rows of the shards before that one, or nothing if they cannot be known.
  [[nodiscard]] bool try_from(std::size_t shard, const std::optional<ModelTable>& known) {
    if (shard == list.clusters.size()) {
      return known ? try_schemas(*known) : accept(nullptr);
    }
    const std::string& cluster = list.clusters[shard];
    const bool is_spared = std::ranges::count(whole.spared_shards, cluster) > 0;
    if (is_spared && key == nullptr) {
      return search.note({Finding::Phase::segments, answer.invariant(),
                          fmt::format("it spares shard {} without a sharding key", cluster)});
    }
    Reading own = whole;
    own.intent.table = call.table;
    own.intent.shard = cluster;
    own.intent.counts_replicas = call.all_replicas;
    own.may_read_nothing = whole.may_read_nothing || is_spared;
    std::erase_if(own.merged, [&](const Exchange* reply) { return reply->cluster != cluster; });
    bool has_table = false;
    return explain_table(answer, own, search,
                         [&](const ModelTable* table) {
                           has_table = true;
                           schemas.resize(shard);
                           schemas.push_back(table != nullptr ? table->schema : nullptr);
                           return try_from(shard + 1, joined(known, table, shard, is_spared));
                         }) ||
           (!has_table && own.merged.empty() && (own.may_read_nothing || answer.is_flagged) &&
            try_from(shard + 1, known));
  }

  [[nodiscard]] std::optional<ModelTable> joined(std::optional<ModelTable> all,
                                                 const ModelTable* more, std::size_t shard,
                                                 bool is_spared) const {
    if (!all || more == nullptr) {
      return std::nullopt;
    }
    if (more->schema != nullptr &&
        (all->schema == nullptr || (all->parts.empty() && !more->parts.empty()))) {
      all->schema = more->schema;
    }
    for (ModelTable::Part& part : is_spared ? without_misplaced_rows(*more, shard)
                                            : std::vector<ModelTable::Part>(more->parts)) {
      part.shard_number = static_cast<std::int64_t>(shard + 1);
      all->parts.push_back(std::move(part));
    }
    return all;
  }

  /// A shard that the sharding key has spared must still hold no row that obeys the key and
  /// matches, so those stay for the model to find. No row is known to obey a key that SQLite cannot
  /// compute.
  [[nodiscard]] std::vector<ModelTable::Part> without_misplaced_rows(ModelTable table,
                                                                     std::size_t shard) const {
    table.name = "spared shard";
    const std::string sql = fmt::format(R"(SELECT _rowid_, {} FROM "spared shard")", *key);
    const ModelTable* const shown = &table;
    std::vector<ModelRow> keys;
    if (!table.parts.empty() && table.schema != nullptr &&
        search.reference.show({&shown, 1}, sql)) {
      if (Result<std::vector<ModelRow>> rows = search.reference.run(sql)) {
        keys = *std::move(rows);
      }
    }
    for (ModelTable::Part& part : table.parts) {
      part.hidden.assign(part.content->rows.row_count(), true);
    }
    for (const ModelRow& row : keys) {
      const auto* value = std::get_if<std::int64_t>(&row[1]);
      if (value != nullptr && list.owner_of(*value) == shard) {
        // A row's id has the number of its part in the upper half.
        const std::int64_t id = std::get<std::int64_t>(row[0]);
        table.parts[id >> 32].hidden[id & UINT32_MAX] = false;
      }
    }
    return std::move(table.parts);
  }
};

}  // namespace

bool explain_shards(const AnswerCase& answer, const ShardCall& call, const Reading& reading,
                    Search& search, const AcceptTable& accept) {
  const Intent& intent = reading.intent;
  const auto key = intent.sharding_keys.find(intent.table);
  ShardSearch shards{answer,
                     call,
                     answer.facts.shard_lists.at(call.list),
                     key == intent.sharding_keys.end() ? nullptr : &key->second,
                     reading,
                     search,
                     accept};
  return shards.try_from(0, ModelTable{.name = intent.table,
                                       .null_handling = intent.null_handling,
                                       .unifies_defaults = true,
                                       .numbers_shards = !call.all_replicas});
}

}  // namespace cuvee::sim::check
