#include "sim/explore/queries/shard_calls.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <vector>

#include "broker/base/text.h"
#include "sim/explore/queries/terms.h"

namespace cuvee::sim {
namespace {

const std::string shard_list_key = "cuvee.remote_servers.";

/// Gives "west" for "west:2".
std::string cluster_of_shard(std::string_view shard) {
  return std::string(trim(shard.substr(0, shard.rfind(':'))));
}

/// The clusters of each list that the config gives a broker of that cluster.
std::map<std::string, std::vector<std::string>> shard_lists_at(const std::string& cluster,
                                                               const ShadowState& shadow) {
  std::map<std::string, std::vector<std::string>> lists = {{"default", {cluster}}};
  for (const Settings* config : {&shadow.scenario.config, &shadow.cluster(cluster).config}) {
    for (const auto& [key, value] : *config) {
      if (key.starts_with(shard_list_key)) {
        std::vector<std::string> shards = split(value, ',');
        std::ranges::transform(shards, shards.begin(), cluster_of_shard);
        lists[key.substr(shard_list_key.size())] = std::move(shards);
      }
    }
  }
  return lists;
}

/// A table of those clusters, more likely one that several have, and the columns that all give it.
bool draw_called_table(const std::vector<std::string>& clusters, const ShadowState& shadow,
                       DrawnCall& call, Dice& dice) {
  std::vector<const ShadowState::Table*> tables;
  for (const ShadowState::Table& table : shadow.tables) {
    if (std::ranges::count(clusters, table.cluster) > 0) {
      const bool is_shared =
          std::ranges::count(shadow.tables, table.name, &ShadowState::Table::name) > 1;
      tables.insert(tables.end(), is_shared ? 5 : 1, &table);
    }
  }
  if (tables.empty()) {
    return false;
  }
  const ShadowState::Table& chosen = *dice.pick(tables);
  call.table = dice.percent(15) ? chosen.name : std::string(raw_table_name(chosen.name));
  call.pools = chosen.pools;
  for (const ShadowState::Table* table : tables) {
    if (raw_table_name(table->name) == raw_table_name(chosen.name)) {
      merge_pools(call.pools, table->pools);
    }
  }
  return true;
}

}  // namespace

std::string DrawnCall::around(const std::string& spelling) const {
  if (key_sql.empty()) {
    return opening + spelling + ")";
  }
  // A key follows only a table that has its database.
  const bool has_database = spelling != spell_name(std::string(without_database(table)));
  return fmt::format("{}{}{}, {})", opening,
                     has_database ? "" : spell_name(std::string(database_of(table))) + ", ",
                     spelling, key_sql);
}

void DrawnCall::draw_options(Settings& options, Dice& dice) const {
  if (dice.percent(70)) {
    options["skip_unavailable_shards"] = dice.one_of({"1", "1", "1", "1", "true", "0", "false"});
  }
  if (key && dice.percent(90)) {
    options["optimize_skip_unused_shards"] = "1";
  }
}

void DrawnCall::pin_key(QueryTree& query, Dice& dice) const {
  if (!key || dice.percent(15)) {
    return;
  }
  // A server's arithmetic on a LONG may be rounded, where the model's is not.
  const bool pins_expression =
      key->field.type == Type::int32 && key_sql.ends_with("% 7") && dice.percent(60);
  std::vector<std::string> keys;
  for (int count = dice.one_of({1, 1, 2, 3}); count > 0; --count) {
    const Value& value = dice.pick(key->values);
    const std::int64_t number = value.is_null() ? 0 : value.as_integer();
    keys.push_back(std::to_string(pins_expression ? number % 7 : number));
  }
  const std::string pin =
      (pins_expression ? key_sql : spell_name(key->field.name)) +
      (keys.size() == 1 ? " = " + keys[0] : fmt::format(" IN ({})", fmt::join(keys, ", ")));
  const Term term = alike(Term::Sort::condition, pin);
  query.where =
      query.where ? alike(Term::Sort::condition, "({0} AND {1})", {term, *query.where}) : term;
}

BrokerFacts shard_names_at(const std::string& cluster, const ShadowState& shadow) {
  BrokerFacts facts{.macros = {{"wide", "world"}}};
  for (auto& [list, clusters] : shard_lists_at(cluster, shadow)) {
    facts.shard_lists[list].clusters = std::move(clusters);
  }
  return facts;
}

void draw_shard_lists(ShadowState& shadow, Dice& dice) {
  // A second logical table is over tables of one name, which is what these functions are for.
  if (!dice.percent(shadow.logical_tables.size() > 1 ? 70 : 8)) {
    return;
  }
  Settings& config = shadow.scenario.clusters.front().config;
  for (const auto& [name, chance] : {std::pair("world", 100U), std::pair("some", 50U)}) {
    std::vector<std::string> shards = dice.some_of(shadow.roster.clusters(), chance);
    if (shards.empty()) {
      continue;
    }
    std::swap(shards.front(), dice.pick(shards));
    for (std::string& shard : shards) {
      shard += dice.one_of({"", "", ":2", ":5"});
    }
    config[shard_list_key + name] = fmt::to_string(fmt::join(shards, ","));
  }
  config["cuvee.macros.wide"] = "world";
}

void forget_shard(Scenario& scenario, const std::string& cluster) {
  std::vector<Settings*> configs = {&scenario.config};
  for (ClusterSpec& spec : scenario.clusters) {
    configs.push_back(&spec.config);
  }
  for (Settings* config : configs) {
    for (auto& [key, value] : *config) {
      if (key.starts_with(shard_list_key)) {
        std::vector<std::string> shards = split(value, ',');
        std::erase_if(shards,
                      [&](const auto& shard) { return cluster_of_shard(shard) == cluster; });
        value = fmt::to_string(fmt::join(shards, ","));
      }
    }
    std::erase_if(*config, [](const auto& entry) {
      return entry.first.starts_with(shard_list_key) && entry.second.empty();
    });
  }
}

std::optional<DrawnCall> maybe_draw_call(const std::string& cluster, const ShadowState& shadow,
                                         Dice& dice) {
  const auto lists = shard_lists_at(cluster, shadow);
  if (!dice.percent(lists.size() > 1 ? 60 : 2)) {
    return std::nullopt;
  }
  const auto& [list, clusters] = dice.percent(40) ? *lists.rbegin() : dice.pick(lists);
  DrawnCall call;
  if (!draw_called_table(clusters, shadow, call, dice)) {
    return std::nullopt;
  }
  const bool all_replicas = dice.percent(40);
  const std::string function = all_replicas ? "clusterAllReplicas" : "cluster";
  const bool has_macro =
      list == "world" && shadow.cluster(cluster).config.contains("cuvee.macros.wide");
  call.opening =
      fmt::format("{}('{}', ", function, has_macro && dice.percent(20) ? "{wide}" : list);
  call.model_table =
      spell_name(fmt::format("{}({}, {})", function, list, without_database(call.table)));

  Pools integers = call.pools;
  std::erase_if(integers, [](const ColumnPool& pool) { return !pool.holds_integers(); });
  if (!integers.empty() && dice.percent(50)) {
    call.key = dice.pick(integers);
    call.key_sql = spell_name(call.key->field.name) + (dice.percent(30) ? " % 7" : "");
    if (dice.percent(5)) {
      call.key_sql = "RAND()";
    }
  }
  if (!all_replicas && dice.percent(30)) {
    call.pools.push_back({{.name = "_shard_num", .type = Type::int32},
                          {Value::int32(1), Value::int32(2), Value::int32(3)}});
  }
  return call;
}

}  // namespace cuvee::sim
