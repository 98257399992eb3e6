#include "broker/engine/stages.h"

#include <algorithm>

#include "broker/compute/query_step.h"
#include "broker/engine/execution.h"
#include "broker/sql/table_references.h"

namespace cuvee {
namespace {

/// Planning holds the loop. These leave room for the longest SQL, and end it in about a second.
constexpr Allowance planning_allowance{.bytes = std::size_t{1} << 30,
                                       .effort = std::size_t{1} << 27};
/// About 25 days: any longer timeout is as good, and could overflow a clock.
constexpr std::int64_t timeout_ms_max = INT32_MAX;

/// The query's own options win over its tables' configs, and those over the broker's.
ScatterSettings scatter_settings(const StageInput& input, const ResolvedQuery& resolved,
                                 const RunningQuery& running) {
  std::optional<std::int64_t> timeout_of_tables;
  std::optional<bool> tables_fix_replica;
  for (const auto& [key, table] : resolved.tables) {
    tables_fix_replica = std::max(tables_fix_replica, uses_fixed_replica(table.route));
    if (const std::optional<std::int64_t>& own = table.route.timeout_ms) {
      timeout_of_tables = std::min(*own, timeout_of_tables.value_or(INT64_MAX));
    }
  }
  const EngineSettings& engine = input.engine.settings();
  const std::int64_t timeout_ms = input.settings.timeout_ms.value_or(
      timeout_of_tables.value_or(to_milliseconds(engine.timeout)));
  const bool is_fixed = input.settings.uses_fixed_replica.value_or(
      tables_fix_replica.value_or(engine.defaults.uses_fixed_replica));
  return {.query_id = running.id,
          .correlation_id = running.client_id.value_or(std::to_string(running.id)),
          .trace = input.request.trace || input.settings.trace,
          .turn = is_fixed ? 0 : static_cast<std::uint64_t>(running.id),
          .retries = engine.retries,
          .deadline = input.began + 1ms * std::clamp<std::int64_t>(timeout_ms, 1, timeout_ms_max),
          .receipts = running.receipts,
          .habits = input.federation.habits};
}

/// A single-stage query of literals alone reads no table, whatever its FROM says.
QueryResult<std::vector<const ast::Source*>> references_of(const Statement& statement,
                                                           bool is_multi_stage) {
  if (is_multi_stage) {
    return table_references(statement.query);
  }
  CUVEE_ASSIGN(const std::optional<std::string> table, table_to_read(statement));
  return table ? std::vector{&*statement.query.body.from} : std::vector<const ast::Source*>();
}

/// The stages from resolve to execution. They leave rows in the response, and add to `losses`.
Task<Result<void, Refusal>> run_stages(const StageInput& input, Statement& statement,
                                       RunningQuery& running, BrokerResponse& response,
                                       std::vector<Loss>& losses) {
  const auto refuse = [](const auto& failed) { return Refusal(failed.error()); };
  if (input.settings.is_multi_stage && !input.engine.settings().multi_stage) {
    co_return Refusal(named_error(ErrorCode::internal, "V2 Multi-Stage query engine not enabled."));
  }
  const QueryResult<ResolvedQuery> resolved =
      run_query_step(planning_allowance, [&]() -> QueryResult<ResolvedQuery> {
        CUVEE_ASSIGN(const auto references,
                     references_of(statement, input.settings.is_multi_stage));
        return resolve_tables(input, references);
      });
  if (!resolved) {
    co_return refuse(resolved);
  }
  losses = resolved->losses;
  CUVEE_CO_TRY(admit(input, resolved->uses, running, response.tables_queried));
  if (!resolved->status) {
    co_return refuse(resolved->status);
  }
  if (!resolved->has_schemas) {
    co_return {};
  }
  const QueryResult<Plan> plan =
      run_query_step(planning_allowance, [&] { return plan_query(input, statement, *resolved); });
  if (!plan) {
    co_return refuse(plan);
  }
  // The plan borrows from the query, so it was made on the loop. This light job stands for that
  // work: it ends at once in a live broker, and takes time in a simulation.
  const std::size_t weight = std::min(input.request.sql.size(), Job::light_rows_max);
  if (!co_await input.engine.servers().runtime().offload(weight, never,
                                                         [](const StopFlag&) { return true; })) {
    co_return Refusal(named_error(ErrorCode::query_cancellation));
  }
  PlanExecution execution(input, *resolved, *plan, scatter_settings(input, *resolved, running),
                          response, losses);
  const QueryStatus status = statement.explain ? execution.explain() : co_await execution.run();
  co_return status ? Result<void, Refusal>() : refuse(status);
}

}  // namespace

Task<Result<BrokerResponse, Rejection>> answer_query(Engine& engine, RunningQuery& running,
                                                     QueryRequest request,
                                                     FederationView federation) {
  Runtime& runtime = engine.servers().runtime();
  const Instant began = runtime.now();
  QueryResult<Statement> statement =
      parse_statement(request.sql, runtime.time_of_day(), engine.settings().plan.zone);
  if (!statement) {
    // As in Pinot, a query that does not parse has no ids.
    co_return BrokerResponse{.errors = {statement.error()}};
  }
  statement->options.insert(request.options.begin(), request.options.end());
  running.describe(request.database, statement->options);
  engine.note_client_id(running);
  BrokerResponse response = engine.begin_response(running.id);
  response.client_request_id = running.client_id;

  const Result<QuerySettings, Refusal> read =
      read_query_settings(statement->options, federation.habits);
  const QuerySettings settings = read ? *read : QuerySettings();
  const StageInput input{engine, request, federation, settings, began};
  std::vector<Loss> losses;
  const Result<void, Refusal> outcome =
      read ? co_await run_stages(input, *statement, running, response, losses) : read.error();
  if (const Rejection* rejection = outcome ? nullptr : std::get_if<Rejection>(&outcome.error())) {
    co_return *rejection;
  }
  const QueryStatus failure = outcome ? QueryStatus() : std::get<QueryError>(outcome.error());
  response.errors =
      exceptions_of(settings.dialect(), failure, losses, response.statistics, federation.habits);
  if (response.rows && settings.drops_results) {
    response.dropped_row_count = static_cast<std::int64_t>(response.rows->row_count());
    response.rows.reset();
  }
  response.time_used_ms = to_milliseconds(runtime.now() - began);
  co_return response;
}

}  // namespace cuvee
