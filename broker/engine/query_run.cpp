#include "broker/engine/query_run.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "broker/protocol/text.h"

namespace cuvee {
namespace {

/// What has come by the deadline may be merged for this much longer.
constexpr Duration merge_grace = 90ms;
/// About 25 days: any longer timeout is as good, and could overflow a clock.
constexpr std::int64_t timeout_ms_max = INT32_MAX;

/// Pinot's order: what servers said comes first.
void put_in_order(std::vector<QueryError>& errors) {
  static constexpr std::array later = {
      ErrorCode::merge_response,          ErrorCode::request_send,
      ErrorCode::server_not_responding,   ErrorCode::table_does_not_exist,
      ErrorCode::broker_resource_missing, ErrorCode::table_is_disabled,
      ErrorCode::segment_unavailable};
  const auto key = [](const QueryError& error) {
    const auto* found = std::ranges::find(later, error.code);
    return std::tuple(found == later.end() ? -1 : found - later.begin(), error.code,
                      std::string_view(error.message));
  };
  std::ranges::sort(errors, {}, key);
}

Batch explain_shares(const Plan& plan, const std::vector<Share>& shares) {
  std::vector<PlannedRequest> requests;
  requests.reserve(shares.size());
  for (const Share& share : shares) {
    requests.push_back(
        {.leaf = share.source->leaf,
         .request = share.source->request.get(),
         .server = share.origin().server->id,
         .segment_count = segments_of(*share.source->routes, share.assignment).size()});
  }
  return plan.explain(std::move(requests));
}

}  // namespace

QueryRun::QueryRun(Engine& engine, RunningQuery& running, QueryRequest request,
                   FederationView federation)
    : engine_(engine),
      runtime_(engine.servers().runtime()),
      running_(running),
      id_(running.id),
      began_(runtime_.now()),
      request_(std::move(request)),
      federation_(std::move(federation)) {}

Task<Result<BrokerResponse, Rejection>> QueryRun::answer() {
  const QueryStatus status = co_await execute();
  if (rejection_) {
    co_return *rejection_;
  }
  std::vector<QueryError>& errors = response_.errors;
  put_in_order(errors);
  if (!status) {
    errors.insert(errors.begin(), status.error());
  }
  if (federation_.policy == Policy::pinot && response_.statistics.servers_queried == 0) {
    missing_clusters_.clear();
  }
  errors.insert(errors.end(), missing_clusters_.begin(), missing_clusters_.end());
  if (response_.rows && is_set("dropResults")) {
    response_.dropped_row_count = static_cast<std::int64_t>(response_.rows->row_count());
    response_.rows.reset();
  }
  response_.time_used_ms = to_milliseconds(runtime_.now() - began_);
  co_return std::move(response_);
}

Task<QueryStatus> QueryRun::execute() {
  CUVEE_CO_TRY(read_statement());
  CUVEE_CO_ASSIGN(const std::optional<std::string> table, table_to_read(statement_));
  QueryRoute table_route;
  if (table) {
    CUVEE_CO_ASSIGN(table_route, route(*table));
    if (!table_route.schema) {
      CUVEE_ASSERT(!table_route.errors.empty() || !missing_clusters_.empty(),
                   "a table has a schema unless all its members are flagged");
      response_.errors = std::move(table_route.errors);
      co_return {};
    }
  }
  static const Schema no_columns;
  CUVEE_CO_ASSIGN(Plan plan, Plan::make(statement_, table ? *table_route.schema : no_columns,
                                        engine_.settings().plan));
  for (std::size_t leaf = 0; leaf < plan.leaves().size(); ++leaf) {
    CUVEE_CO_TRY(add_sources(leaf, plan.leaves()[leaf], table_route));
  }

  const ScatterSettings settings = scatter_settings(table_route);
  Scatter scatter(engine_.servers(), settings);
  std::vector<Share> shares = scatter.divide(sources_);
  if (statement_.explain) {
    response_.rows = explain_shares(plan, shares);
    co_return {};
  }
  if (!shares.empty()) {
    if (runtime_.now() >= settings.deadline) {
      co_return named_error(
          ErrorCode::broker_timeout,
          fmt::format("Query timed out (time spent: {}ms, timeout: {}ms) for table: {} before "
                      "scattering the request",
                      to_milliseconds(runtime_.now() - began_),
                      to_milliseconds(settings.deadline - began_), table.value_or("")));
    }
    runtime_.mark("query.scatter", std::to_string(id_));
  }
  Harvest harvest = co_await scatter.gather(std::move(shares));
  harvest.report(response_);
  if (harvest.replies.empty() && !response_.errors.empty()) {
    co_return {};
  }
  co_return co_await merge(std::move(plan), std::move(harvest), settings.deadline + merge_grace);
}

QueryStatus QueryRun::read_statement() {
  CUVEE_ASSIGN(statement_, parse_statement(request_.sql, runtime_.time_of_day()));
  statement_.options.insert(request_.options.begin(), request_.options.end());
  running_.describe(request_.database, statement_.options);
  response_.client_request_id = running_.client_id;
  if (is_set("useMultistageEngine")) {
    return named_error(ErrorCode::internal,
                       "The multi-stage query engine is not supported. Use POST /query/sql "
                       "without useMultistageEngine=true");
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

QueryResult<QueryRoute> QueryRun::route(const std::string& table) {
  TableReference reference{.name = table,
                           .header_database = request_.database,
                           .name_case = engine_.settings().name_case};
  if (const std::string* database = option("database");
      database != nullptr && federation_.policy != Policy::pinot) {
    reference.option_database = *database;
  }
  CUVEE_ASSIGN(const NamedTable named, look_up_table(*federation_.local.snapshot, reference));
  if (request_.may_read && !request_.may_read(named.name)) {
    return reject(403, fmt::format("Permission denied for table '{}'", table));
  }
  const bool across_clusters = is_set("enableMultiClusterRouting");
  missing_clusters_ = missing_clusters(federation_, named, across_clusters);
  CUVEE_ASSIGN(QueryRoute routed,
               route_table(federation_, named, engine_.settings().tags, across_clusters));
  CUVEE_TRY(engine_.quotas().admit(running_, federation_.local.snapshot, named, runtime_.now()));
  response_.tables_queried.push_back(named.name);
  return routed;
}

QueryStatus QueryRun::add_sources(std::size_t leaf, const Leaf& request, const QueryRoute& route) {
  std::vector<QueryError> left_out = route.errors;
  for (const RoutedMember& routed : route.members) {
    const TableSnapshot& table = *routed.routes->table;
    const Member member{.cluster = routed.cluster,
                        .table = table.name,
                        .schema = table.schema.get(),
                        .time_boundary = routed.time_filter};
    CUVEE_ASSIGN(std::optional<LeafRequest> asked, LeafRequest::make(request, member));
    if (!asked) {
      response_.statistics.segments_pruned_by_broker += std::ssize(routed.routes->unavailable);
      for (const RouteUnit& unit : routed.routes->units) {
        response_.statistics.segments_pruned_by_broker += std::ssize(unit.segments);
      }
      continue;
    }
    sources_.push_back({leaf, routed.routes, std::make_shared<LeafRequest>(*std::move(asked))});
    if (routed.unavailable) {
      left_out.push_back(*routed.unavailable);
    }
  }
  response_.errors.insert(response_.errors.end(), left_out.begin(), left_out.end());
  return {};
}

ScatterSettings QueryRun::scatter_settings(const QueryRoute& route) const {
  const std::int64_t timeout_ms =
      timeout_ms_.value_or(route.timeout_ms.value_or(to_milliseconds(engine_.settings().timeout)));
  return {.query_id = id_,
          .correlation_id = response_.client_request_id.value_or(std::to_string(id_)),
          .trace = request_.trace || is_set("trace"),
          .turn = is_set("useFixedReplica") ? 0 : static_cast<std::uint64_t>(id_),
          .retries = engine_.settings().retries,
          .deadline = began_ + 1ms * std::clamp<std::int64_t>(timeout_ms, 1, timeout_ms_max),
          .receipts = running_.receipts,
          .policy = federation_.policy};
}

Task<QueryStatus> QueryRun::merge(Plan plan, Harvest harvest, Instant deadline) {
  const Instant began = runtime_.now();
  std::vector<std::vector<LeafRows>> inputs(plan.leaves().size());
  std::size_t rows = 0;
  for (Reply& reply : harvest.replies) {
    rows += reply.rows.rows.row_count();
    inputs[reply.origin.source->leaf].push_back(std::move(reply.rows));
  }
  Result<QueryResult<Answer>> merged = co_await runtime_.offload(
      rows, deadline,
      [plan = std::move(plan), inputs = std::move(inputs)](const StopFlag& stop) mutable {
        return plan.run(std::move(inputs), stop);
      });
  response_.statistics.reduce_time_ms = to_milliseconds(runtime_.now() - began);
  if (!merged && merged.error().kind == Failure::cancelled) {
    co_return named_error(ErrorCode::query_cancellation);
  }
  if (!merged) {
    co_return named_error(ErrorCode::broker_timeout,
                          fmt::format("Query timed out while merging {} rows", rows));
  }
  CUVEE_CO_ASSIGN(Answer answer, *std::move(merged));
  response_.rows = std::move(answer.rows);
  response_.statistics.groups_limit_reached = answer.groups_limit_reached;
  co_return {};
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

}  // namespace cuvee
