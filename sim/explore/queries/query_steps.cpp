#include "sim/explore/queries/query_steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "broker/base/text.h"
#include "sim/explore/queries/queries.h"
#include "sim/explore/queries/relations.h"
#include "sim/explore/queries/shard_calls.h"
#include "sim/explore/queries/terms.h"

namespace cuvee::sim {
namespace {

struct Subject {
  std::string name;  ///< With its database.
  Pools pools;
  bool is_logical = false;
  std::optional<DrawnCall> call = {};
};

Subject draw_subject(const std::string& cluster, const ShadowState& shadow, Dice& dice) {
  if (const std::optional<DrawnCall> call = maybe_draw_call(cluster, shadow, dice)) {
    return {call->table, call->pools, false, call};
  }
  std::vector<const ShadowState::Table*> local;
  for (const ShadowState::Table& table : shadow.tables) {
    if (table.cluster == cluster) {
      local.push_back(&table);
    }
  }
  if (!shadow.logical_tables.empty() && (local.empty() || dice.percent(80))) {
    const ShadowState::Logical& logical = dice.pick(shadow.logical_tables);
    return {logical.name, logical.pools, true};
  }
  if (local.empty()) {
    return {"sales"};
  }
  const ShadowState::Table& table = *dice.pick(local);
  return {dice.percent(15) ? table.name : std::string(raw_table_name(table.name)), table.pools};
}

ColumnPool draw_virtual_column(const ShadowState& shadow, Dice& dice) {
  if (dice.percent(15)) {
    return {{.name = "$docId", .type = Type::int32},
            {Value::int32(0), Value::int32(1), Value::int32(3)}};
  }
  ColumnPool pool{.field = {.name = dice.one_of({"$clusterName", "$hostName", "$segmentName"})}};
  std::vector<std::string> names = shadow.roster.clusters();
  if (pool.field.name == "$hostName") {
    names = shadow.nodes(Role::server);
  } else if (pool.field.name == "$segmentName") {
    for (const ShadowState::Table& table : shadow.tables) {
      names.insert(names.end(), table.used_names.begin(), table.used_names.end());
    }
  }
  pool.values.push_back(Value::string("none"));
  for (std::string& name : names) {
    pool.values.push_back(Value::string(std::move(name)));
  }
  return pool;
}

Settings draw_options(const Subject& subject, Dice& dice) {
  Settings options;
  if (subject.is_logical && dice.percent(90)) {
    options["enableMultiClusterRouting"] = "true";
  }
  if (dice.percent(25)) {
    options["timeoutMs"] = std::to_string(to_milliseconds(dice.span(30ms, 20s)));
  }
  if (dice.percent(25)) {
    options["enableNullHandling"] = "true";
  }
  if (dice.percent(10)) {
    options["ignoreMissingSegments"] = "true";  // Servers then skip them in silence.
  }
  if (dice.percent(1)) {
    options["numGroupsLimit"] = "3";
  }
  if (dice.percent(1)) {
    options["maxQueryResponseSizeBytes"] = std::to_string(dice.between(200, 2000));
  }
  // A broker that let this slip pass would answer from its own cluster alone.
  if (dice.percent(1) && options.erase("enableMultiClusterRouting") > 0) {
    options["enableMultiClusterRoutng"] = "true";
  }
  return options;
}

SqlMode mode_of(const Settings& options, const ShadowState& shadow) {
  const bool null_handling = options.contains("enableNullHandling");
  return {.null_handling = null_handling,
          .column_based_nulls = shadow.has_column_based_nulls,
          .finds_stored_nulls = !null_handling && shadow.is_generated,
          .has_older_servers = overrides(shadow.scenario, "server.version")};
}

void place_options(const Settings& options, QueryTree& query, QueryStep& step, Dice& dice) {
  const int way = dice.between(0, 9);
  for (const auto& [key, value] : options) {
    if (way < 2) {
      query.prefix += fmt::format("SET {}={}; ", key, value);
    } else if (way < 3 && query.suffix.empty()) {
      query.suffix = fmt::format(" OPTION({}={})", key, value);
    } else {
      step.options[key] = value;
    }
  }
}

std::string to_explain(const QueryTree& query) {
  return query.prefix + "EXPLAIN PLAN FOR " + to_sql(query).substr(query.prefix.size());
}

void place_table(const std::string& name, QueryTree& query, QueryStep& step, Dice& dice) {
  query.table = query.model_table = spell_name(std::string(without_database(name)));
  if (database_of(name) == default_database) {
    return;
  }
  const int way = dice.between(0, 2);
  if (way != 0) {
    step.database = database_of(name);
  }
  if (dice.percent(10)) {
    step.options["database"] = database_of(name);  // It may repeat what the others say.
  }
  if (way != 1) {
    query.table = spell_name(std::string(database_of(name))) + "." + query.table;
  }
}

}  // namespace

bool overrides(const Scenario& scenario, std::string_view ending) {
  const auto has_it = [&](const Settings& config) {
    return std::ranges::any_of(
        config, [&](const auto& entry) { return to_lower(entry.first).ends_with(ending); });
  };
  return has_it(scenario.config) ||
         std::ranges::any_of(scenario.clusters, has_it, &ClusterSpec::config);
}

QueryStep draw_query_step(const std::string& broker, const ShadowState& shadow, QueryBook& book,
                          Dice& dice) {
  const std::string cluster = (*shadow.roster.find(broker))->cluster;
  Subject subject = draw_subject(cluster, shadow, dice);
  if (dice.percent(15)) {
    subject.pools.push_back(draw_virtual_column(shadow, dice));
  }
  Settings options = draw_options(subject, dice);
  QueryTree query = draw_query(subject.pools, mode_of(options, shadow), dice);
  if (overrides(shadow.scenario, "null.handling")) {
    options.try_emplace("enableNullHandling", "false");
  }
  if (overrides(shadow.scenario, "query.limit")) {
    query.limit = query.limit.value_or(10);
  }
  QueryStep step{.at = dice.percent(4) ? node_name(cluster, Role::controller) : broker};
  place_table(subject.name, query, step, dice);
  if (const std::optional<DrawnCall>& call = subject.call) {
    query.table = call->around(query.table);
    query.model_table = call->model_table;
    call->pin_key(query, dice);
    call->draw_options(options, dice);
  }
  place_options(options, query, step, dice);
  DrawnIntent meant{.database = std::string(database_of(subject.name)),
                    .tables = {query.model_table},
                    .options = std::move(options),
                    .may_need_no_server = query.where || query.having || query.limit == 0,
                    .has_sharding_key = subject.call && subject.call->key};
  if (dice.between(1, 200) == 1) {
    meant.shape = check::Intent::Shape::plan;
    step.sql = to_explain(query);
  } else {
    book.write(std::move(query), step);
  }
  book.verify(step, meant, shard_names_at(cluster, shadow));
  return step;
}

QueryStep draw_multi_stage_step(const std::string& broker, const ShadowState& shadow,
                                QueryBook& book, Dice& dice) {
  constexpr std::size_t joined_rows_max = 1000;
  std::size_t rows = 0;
  for (const ClusterSpec& spec : shadow.scenario.clusters) {
    for (const TableSpec& table : spec.tables) {
      rows += table.rows.row_count();
    }
  }
  const std::string cluster = (*shadow.roster.find(broker))->cluster;
  const Subject left = draw_subject(cluster, shadow, dice);
  Subject right = draw_subject(cluster, shadow, dice);
  const auto is_usable = [](const Subject& subject) {
    return std::ranges::any_of(subject.pools, TermMaker::can_query);
  };
  if (rows > joined_rows_max || !is_usable(left)) {
    return draw_query_step(broker, shadow, book, dice);
  }
  if (!is_usable(right) || database_of(right.name) != database_of(left.name)) {
    right = left;
  }
  const std::string prefix =
      dice.percent(10) ? spell_name(std::string(database_of(left.name))) + "." : "";
  const auto named = [&](const Subject& subject) {
    const std::string table = spell_name(std::string(without_database(subject.name)));
    return subject.call ? NamedPools{subject.call->around(prefix + table), subject.pools,
                                     subject.call->model_table}
                        : NamedPools{prefix + table, subject.pools, table};
  };
  // A physical table that is named plainly refuses the option that a logical one needs.
  Settings options = draw_options(left.is_logical || left.call ? right : left, dice);
  if (left.call || right.call) {
    (left.call ? left : right).call->draw_options(options, dice);
  }
  QueryTree query =
      draw_multi_stage_query({named(left), named(right)}, rows, mode_of(options, shadow), dice);
  query.limit = query.limit.value_or(10000);
  options["useMultistageEngine"] = "true";
  if (dice.percent(6)) {
    options["maxRowsInJoin"] = options["maxRowsInWindow"] = "5";
  }
  QueryStep step{.at = broker};
  if (const std::string database(database_of(left.name)); database != default_database) {
    (dice.percent(50) ? step.database : step.options["database"]) = database;
  }
  place_options(options, query, step, dice);
  DrawnIntent meant{check::Intent::Shape::stages, std::string(database_of(left.name)), {}, options};
  const std::set<std::string> names = names_read(query);
  for (const Subject* subject : {&left, &std::as_const(right)}) {
    if (const NamedPools table = named(*subject); names.contains(table.table)) {
      meant.tables.insert(table.model_table);
      meant.has_sharding_key |= subject->call && subject->call->key;
    }
  }
  if (dice.between(1, 200) == 1) {
    step.sql = to_explain(query);
    return step;
  }
  book.write(std::move(query), step);
  book.verify(step, meant, shard_names_at(cluster, shadow));
  return step;
}

}  // namespace cuvee::sim
