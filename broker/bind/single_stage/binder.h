#pragma once

#include "broker/bind/relation.h"
#include "broker/sql/parser.h"

namespace cuvee {

/// False for a query that selects only literals, unless it selects them from cluster(). Pinot
/// ignores all other clauses of such a query.
[[nodiscard]] bool reads_table(const ast::Query& query);

/// How the broker evaluates its part of a query whose servers use `on_server`.
[[nodiscard]] inline Semantics single_stage_broker_semantics(Semantics on_server) {
  return {.null_handling = true, .integer_arithmetic = true, .zone = on_server.zone};
}

/// Resolves names and types by the rules of the single-stage dialect. The tree is a scan, perhaps
/// under a filter, an aggregate and a second filter, with an order on top. Each filter has one
/// condition, as to_filter gives it. A query of literals is one row of values.
///
/// `limit` is the query's LIMIT or the default. If it is an error, that error is reported after any
/// wrong name and before any wrong type, and not at all for a query of literals.
[[nodiscard]] QueryResult<LogicalPlan> bind_single_stage(const Statement& statement,
                                                         const Schema& schema, Semantics on_server,
                                                         const QueryResult<std::int64_t>& limit);

}  // namespace cuvee
