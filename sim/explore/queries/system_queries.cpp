#include "sim/explore/queries/system_queries.h"

#include <fmt/core.h>

#include "sim/explore/queries/queries.h"
#include "sim/explore/queries/terms.h"
#include "sim/federation/declarations.h"

namespace cuvee::sim {
namespace {

ColumnPool pool_of_names(std::string column, std::vector<std::string> names) {
  ColumnPool pool{.field = {.name = std::move(column)}, .values = {Value::string("none")}};
  for (std::string& name : names) {
    pool.values.push_back(Value::string(std::move(name)));
  }
  return pool;
}

ColumnPool named_pool(std::string column, ColumnPool pool) {
  pool.field.name = std::move(column);
  return pool;
}

/// Leaves out `errors_count`, which only the broker can know.
Pools pools_of_system_table(std::string_view name, const std::vector<std::string>& lists,
                            const ShadowState& shadow) {
  const ColumnPool numbers = pool_of_numbers(Type::int32);
  if (name == "one") {
    return {named_pool("dummy", numbers)};
  }
  if (name == "macros") {
    return {pool_of_names("macro", {"wide"}), pool_of_names("substitution", lists)};
  }
  if (name == "clusters") {
    return {pool_of_names("cluster", lists),
            named_pool("shard_num", numbers),
            named_pool("shard_weight", numbers),
            pool_of_names("shard_name", shadow.roster.clusters()),
            named_pool("replica_num", numbers),
            pool_of_names("host_name", shadow.nodes(Role::server)),
            pool_of_names("host_address", {}),
            named_pool("port", numbers),
            named_pool("is_local", pool_of_booleans()),
            named_pool("is_active", pool_of_booleans())};
  }
  std::vector<std::string> tables;
  std::vector<std::string> segments;
  for (const ShadowState::Table& table : shadow.tables) {
    tables.push_back(table.name);
    segments.insert(segments.end(), table.used_names.begin(), table.used_names.end());
  }
  return {pool_of_names("cluster", shadow.roster.clusters()),
          pool_of_names("table", tables),
          pool_of_names("segment", segments),
          pool_of_names("host", shadow.nodes(Role::server)),
          pool_of_names("state", {"ONLINE", "OFFLINE"}),
          named_pool("rows", pool_of_numbers(Type::int64))};
}

}  // namespace

QueryStep draw_system_query_step(const std::string& broker, const ShadowState& shadow,
                                 QueryBook& book, Dice& dice) {
  constexpr std::string_view list_key = "cuvee.remote_servers.";
  std::vector<std::string> lists = {"default"};
  const ClusterSpec& cluster = shadow.cluster(std::string(cluster_of_node(broker)));
  for (const auto& [key, shards] : properties_of(shadow.scenario, cluster)) {
    if (key.starts_with(list_key)) {
      lists.insert(lists.end(), 2, key.substr(list_key.size()));
    }
  }
  const std::string name =
      dice.one_of({"segments", "segments", "segments", "clusters", "clusters", "one", "macros"});
  Pools pools = pools_of_system_table(name, lists, shadow);
  QueryStep step{.at = broker, .options = {{"enableNullHandling", "false"}}};
  std::string table = "system." + name;
  std::string model_table = name;
  if ((name == "one" || name == "segments") && dice.percent(50)) {
    const char* function = dice.one_of({"cluster", "clusterAllReplicas"});
    const std::string list = dice.pick(lists);
    table = fmt::format("{}('{}', {})", function, list, table);
    model_table = spell_name(fmt::format("{}({}, {})", function, list, name));
    pools.push_back(named_pool("_shard_num", pool_of_numbers(Type::int32)));
    pools.push_back(pool_of_names("$hostName", shadow.nodes(Role::server)));
    if (dice.percent(50)) {
      step.options["skip_unavailable_shards"] = "1";
    }
  }
  pools.push_back(pool_of_names("$clusterName", shadow.roster.clusters()));
  if (dice.percent(20)) {
    pools.push_back(pool_of_names("$segmentName", {""}));
  }
  if (name == "one" && dice.percent(50)) {
    pools.push_back(named_pool("$docId", pool_of_numbers(Type::int32)));
  }

  QueryTree query;
  if (dice.percent(50)) {
    query = draw_query(pools, {}, dice);
  } else if (dice.percent(30)) {
    step.options["useMultistageEngine"] = "true";
  }
  if (query.select.empty()) {
    std::ranges::transform(pools, std::back_inserter(query.select), TermMaker::column);
  }
  query.table = table;
  query.model_table = model_table;
  query.limit = query.limit.value_or(1000);
  if (table == "system.one" && dice.percent(50)) {
    query.table = name;
    step.database = "system";
  } else if (!shadow.tables.empty() && dice.percent(70)) {
    const std::string_view database = database_of(dice.pick(shadow.tables).name);
    (dice.percent(70) ? step.database : step.options["database"]) = database;
  }
  book.write(std::move(query), step);
  return step;
}

}  // namespace cuvee::sim
