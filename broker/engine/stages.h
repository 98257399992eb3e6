#pragma once

#include <span>

#include "broker/engine/engine.h"
#include "broker/engine/query_settings.h"
#include "broker/engine/resolve.h"
#include "broker/routing/loss.h"
#include "broker/wire/broker_response.h"

namespace cuvee {

/// Takes one query through its stages, each of which has a file of its own:
///
///   query_settings -> resolve -> admit -> planning -> execution -> respond
///
/// The engine and `running` must outlive the task.
Task<Result<BrokerResponse, Rejection>> answer_query(Engine& engine, RunningQuery& running,
                                                     QueryRequest request,
                                                     FederationView federation);

/// The third stage of a query: the caller must be allowed to read every table (else HTTP 403), and
/// the query must fit their quotas (else 429). It lists the admitted tables in `tables_queried`.
[[nodiscard]] Result<void, Refusal> admit(const StageInput& input, std::span<const TableUse> uses,
                                          RunningQuery& query,
                                          std::vector<std::string>& tables_queried);

/// The fourth stage of a query. It applies the settings of the resolved tables to the statement,
/// binds it to their schemas and plans it. Every table must have a schema.
[[nodiscard]] QueryResult<Plan> plan_query(const StageInput& input, Statement& statement,
                                           const ResolvedQuery& resolved);

// The last stage of a query, and the one place that decides how a loss shows in its answer. These
// are pure functions.

/// Whether the answer has rows beside its flags. `has_input` says that some server replied, or that
/// the query reads shards or system tables, which may rightly give no rows.
[[nodiscard]] bool has_rows(Dialect dialect, std::span<const Loss> losses, bool has_input);

/// The response's `exceptions`, in Pinot's order. `failure` is what ended the query early, if
/// anything did.
[[nodiscard]] std::vector<QueryError> exceptions_of(Dialect dialect, const QueryStatus& failure,
                                                    std::span<const Loss> losses,
                                                    const QueryStatistics& statistics,
                                                    const Habits& habits);

}  // namespace cuvee
