#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "broker/engine/multi_stage_rules.h"
#include "broker/engine/query_run.h"
#include "broker/protocol/text.h"

// The part of a query's run that leads from its SQL to a plan and the routes of its tables.

namespace cuvee {

QueryStatus QueryRun::read_statement() {
  CUVEE_ASSIGN(statement_, parse_statement(request_.sql, runtime_.time_of_day()));
  // As in Pinot, a query that does not parse has no ids.
  response_ = engine_.begin_response(id_);
  statement_.options.insert(request_.options.begin(), request_.options.end());
  running_.describe(request_.database, statement_.options);
  response_.client_request_id = running_.client_id;
  engine_.note_client_id(running_);
  is_multi_stage_ = is_set("useMultistageEngine");
  if (is_multi_stage_ && !engine_.settings().multi_stage) {
    return named_error(ErrorCode::internal, "V2 Multi-Stage query engine not enabled.");
  }
  if (const std::string* text = option("timeoutMs")) {
    if (std::int64_t timeout_ms = 0; absl::SimpleAtoi(*text, &timeout_ms) && timeout_ms > 0) {
      timeout_ms_ = timeout_ms;
    } else {
      return reject(500, "timeoutMs must be a number between 1 and 2^63-1, got: " + *text);
    }
  }
  // Taken as false, a `yes` would give the local rows alone, unflagged.
  if (const std::string* text = option("enableMultiClusterRouting");
      text != nullptr && to_lower(*text) != "true" && to_lower(*text) != "false") {
    return named_error(ErrorCode::query_validation,
                       "enableMultiClusterRouting must be true or false, got: " + *text);
  }
  return {};
}

QueryError QueryRun::reject(int http_status, std::string message) {
  rejection_ = Rejection{http_status, std::move(message)};
  return {};
}

const std::string* QueryRun::option(std::string_view name) const {
  const auto found = statement_.options.find(name);
  return found == statement_.options.end() ? nullptr : &found->second;
}

bool QueryRun::is_set(std::string_view name) const {
  const std::string* value = option(name);
  return value != nullptr && equals_ignoring_case(*value, "true");
}

QueryResult<std::optional<Plan>> QueryRun::make_plan() {
  const PlanSettings& settings = engine_.settings().plan;
  static const Schema no_columns;
  const Schema* schema = &no_columns;
  if (!is_multi_stage_) {
    CUVEE_ASSIGN(const std::optional<std::string> table, table_to_read(statement_));
    if (table) {
      CUVEE_ASSIGN(const std::string key, route_source(*statement_.query.body.from));
      schema = routes_[key].schema ? routes_[key].schema.get() : schema;
    }
  }
  QueryResult<Plan> plan =
      is_multi_stage_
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
  if (const std::string* database = option("database");
      database != nullptr && (is_multi_stage_ || federation_.policy != Policy::pinot)) {
    reference.option_database = *database;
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
               is_multi_stage_ ? look_up_in_one_database(*federation_.local.snapshot, reference)
                               : look_up_table(*federation_.local.snapshot, reference));
  // One half of a hybrid table is another table than the whole.
  std::string key = !is_multi_stage_ ? table
                                     : (table_type_of(table) && named.physical.size() == 1
                                            ? named.physical[0]->name
                                            : named.name);
  if (routes_.contains(key)) {
    return key;
  }
  CUVEE_TRY(check_access(named.name, table));
  const bool across_clusters = is_set("enableMultiClusterRouting");
  set_aside_missing(missing_clusters(federation_, named, across_clusters));
  CUVEE_ASSIGN(QueryRoute routed,
               route_table(federation_, named, engine_.settings().assignment, across_clusters));
  if (federation_.policy == Policy::pinot && is_multi_stage_ && named.logical && routed.schema) {
    hide_lost_rows(routed);
  }
  CUVEE_TRY(engine_.quotas().admit(running_, federation_.local.snapshot, named, runtime_.now()));
  note_queried(named.name);
  routes_[key] = std::move(routed);
  return key;
}

}  // namespace cuvee
