#include "broker/engine/stages.h"

#include <absl/strings/match.h>

#include "broker/bind/single_stage/overrides.h"
#include "broker/leaf/rewrites.h"

namespace cuvee {
namespace {

/// The configs of the members that stand for the whole: those that a logical table names as its
/// references, and otherwise all.
std::vector<const TableConfig*> reference_configs(const QueryRoute& route) {
  std::vector<const TableConfig*> configs;
  for (const RoutedMember& member : route.members) {
    const TableSnapshot& table = *member.routes->table;
    if (table.config && (!route.logical || table.name == route.logical->config.offline_reference ||
                         table.name == route.logical->config.realtime_reference)) {
      configs.push_back(table.config.get());
    }
  }
  return configs;
}

QueryResult<Plan> plan_single_stage(const StageInput& input, Statement& statement,
                                    const ResolvedQuery& resolved) {
  const EngineSettings& engine = input.engine.settings();
  if (engine.defaults.unescapes_quotes_again && absl::StrContains(input.request.sql, "''''")) {
    unescape_quotes_again(statement.query);
  }
  if (resolved.tables.empty()) {
    return Plan::make(statement, Schema(), engine.plan);
  }
  const QueryRoute& route = resolved.tables.begin()->second.route;
  const TableSettings settings(input.settings, route, engine.defaults);
  statement.overrides =
      parse_overrides(settings.shared_overrides(), input.engine.servers().runtime().time_of_day(),
                      engine.plan.zone);
  const std::optional<Schema> indexed =
      with_timestamp_indexes(*route.schema, reference_configs(route));
  CUVEE_TRY(rewrite_aggregates(statement.query, *route.schema, settings.aggregate_rewrites()));
  return Plan::make(statement, indexed ? *indexed : *route.schema, engine.plan);
}

TableFacts facts_of(const ResolvedQuery& resolved, const ast::Source& source) {
  const std::string& key = resolved.keys.at(source.position);
  const QueryRoute& route = resolved.tables.at(key).route;
  TableFacts facts{key, route.schema};
  for (const RoutedMember& member : route.members) {
    facts.rows += member.routes->estimated_rows;
  }
  return facts;
}

}  // namespace

QueryResult<Plan> plan_query(const StageInput& input, Statement& statement,
                             const ResolvedQuery& resolved) {
  if (const std::optional<std::string>& sampler = input.settings.sampler) {
    for (const auto& [key, table] : resolved.tables) {
      CUVEE_TRY(refuse_sampler(table.route, *sampler));
    }
  }
  if (input.settings.skips_empty_groups) {
    skip_empty_groups(statement.query);
  }
  if (!input.settings.is_multi_stage) {
    return plan_single_stage(input, statement, resolved);
  }
  return Plan::make_multi_stage(
      statement, [&](const ast::Source& source) { return facts_of(resolved, source); },
      input.engine.settings().plan);
}

}  // namespace cuvee
