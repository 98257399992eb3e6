#include <absl/strings/match.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "broker/bind/single_stage/overrides.h"
#include "broker/engine/multi_stage_rules.h"
#include "broker/engine/query_run.h"
#include "broker/leaf/timestamp_index.h"

// The part of a query's run that leads from its SQL to a plan and the routes of its tables.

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

}  // namespace

QueryStatus QueryRun::read_statement() {
  CUVEE_ASSIGN(statement_,
               parse_statement(request_.sql, runtime_.time_of_day(), engine_.settings().plan.zone));
  // As in Pinot, a query that does not parse has no ids.
  response_ = engine_.begin_response(id_);
  statement_.options.insert(request_.options.begin(), request_.options.end());
  running_.describe(request_.database, statement_.options);
  response_.client_request_id = running_.client_id;
  engine_.note_client_id(running_);
  Result<QuerySettings, SettingsError> settings =
      read_query_settings(statement_.options, federation_.policy);
  if (!settings) {
    const Rejection* rejection = std::get_if<Rejection>(&settings.error());
    return rejection != nullptr ? reject(rejection->http_status, rejection->message)
                                : std::get<QueryError>(settings.error());
  }
  settings_ = *std::move(settings);
  if (settings_.is_multi_stage && !engine_.settings().multi_stage) {
    return named_error(ErrorCode::internal, "V2 Multi-Stage query engine not enabled.");
  }
  if (settings_.skips_empty_groups) {
    skip_empty_groups(statement_.query);
  }
  if (!settings_.is_multi_stage && engine_.settings().defaults.unescapes_quotes_again &&
      absl::StrContains(request_.sql, "''''")) {
    unescape_quotes_again(statement_.query);
  }
  return {};
}

QueryError QueryRun::reject(int http_status, std::string message) {
  rejection_ = Rejection{http_status, std::move(message)};
  return {};
}

TableSettings QueryRun::table_settings(const QueryRoute& route) const {
  return {settings_, route, engine_.settings().defaults};
}

QueryStatus QueryRun::rewrite_for(const QueryRoute& route) {
  const TableSettings settings = table_settings(route);
  statement_.overrides = parse_overrides(settings.shared_overrides(), runtime_.time_of_day(),
                                         engine_.settings().plan.zone);
  return rewrite_aggregates(statement_.query, *route.schema, settings.aggregate_rewrites());
}

QueryResult<std::optional<Plan>> QueryRun::make_plan() {
  const PlanSettings& settings = engine_.settings().plan;
  static const Schema no_columns;
  const Schema* schema = &no_columns;
  std::optional<Schema> indexed;
  if (!settings_.is_multi_stage) {
    CUVEE_ASSIGN(const std::optional<std::string> table, table_to_read(statement_));
    if (table) {
      CUVEE_ASSIGN(const std::string key, route_source(*statement_.query.body.from));
      if (const QueryRoute& routed = routes_[key]; routed.schema) {
        indexed = with_timestamp_indexes(*routed.schema, reference_configs(routed));
        schema = indexed ? &*indexed : routed.schema.get();
        CUVEE_TRY(rewrite_for(routed));
      }
    }
  }
  QueryResult<Plan> plan =
      settings_.is_multi_stage
          ? Plan::make_multi_stage(
                statement_, [this](const ast::Source& source) { return find_table(source); },
                settings)
          : Plan::make(statement_, *schema, settings);
  for (const auto& [key, routed] : routes_) {
    if (!routed.schema) {
      CUVEE_ASSERT(!routed.errors.empty() || !missing_clusters_.empty(),
                   "a table has a schema unless all its members are flagged");
      response_.errors = routed.errors;
      return std::nullopt;
    }
    CUVEE_TRY(settings_.sampler ? refuse_sampler(routed, *settings_.sampler) : QueryStatus());
  }
  CUVEE_TRY(plan);
  return *std::move(plan);
}

QueryResult<TableFacts> QueryRun::find_table(const ast::Source& source) {
  CUVEE_ASSIGN(std::string key, route_source(source));
  const QueryRoute& routed = routes_[key];
  if (!routed.schema) {
    return QueryError();
  }
  return TableFacts{std::move(key), routed.schema, estimate_rows(routed)};
}

TableReference QueryRun::reference_to(const std::string& table) const {
  TableReference reference{.name = table,
                           .header_database = request_.database,
                           .name_case = engine_.settings().name_case};
  if (settings_.is_multi_stage || federation_.policy != Policy::pinot) {
    reference.option_database = settings_.database;
  }
  return reference;
}

QueryStatus QueryRun::check_access(const std::string& name, const std::string& written) {
  // As in Pinot, a grant may name one half of a table.
  const std::optional<TableType> half = table_type_of(written);
  if (request_.may_read && !request_.may_read(half ? with_table_type(name, *half) : name)) {
    return reject(403, fmt::format("Permission denied for table '{}'", written));
  }
  return {};
}

void QueryRun::note_queried(const std::string& name) {
  std::vector<std::string>& tables = response_.tables_queried;
  if (!std::ranges::binary_search(tables, name)) {
    tables.insert(std::ranges::lower_bound(tables, name), name);
  }
}

QueryResult<std::string> QueryRun::route(const std::string& table) {
  const TableReference reference = reference_to(table);
  CUVEE_ASSIGN(const NamedTable named,
               settings_.is_multi_stage
                   ? look_up_in_one_database(*federation_.local.snapshot, reference)
                   : look_up_table(*federation_.local.snapshot, reference));
  // One half of a hybrid table is another table than the whole.
  std::string key = !settings_.is_multi_stage ? table
                                              : (table_type_of(table) && named.physical.size() == 1
                                                     ? named.physical[0]->name
                                                     : named.name);
  if (routes_.contains(key)) {
    return key;
  }
  CUVEE_TRY(check_access(named.name, table));
  const bool across_clusters = settings_.across_clusters;
  set_aside_missing(missing_clusters(federation_, named, across_clusters));
  CUVEE_ASSIGN(QueryRoute routed,
               route_table(federation_, named, engine_.settings().assignment, across_clusters));
  if (federation_.policy == Policy::pinot && settings_.is_multi_stage && named.logical &&
      routed.schema) {
    hide_lost_rows(routed);
  }
  CUVEE_TRY(engine_.quotas().admit(running_, federation_.local.snapshot, named, runtime_.now()));
  note_queried(named.name);
  routes_[key] = std::move(routed);
  return key;
}

}  // namespace cuvee
