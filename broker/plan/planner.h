#pragma once

#include <vector>

#include "broker/bind/relation.h"
#include "broker/execute/operators.h"
#include "broker/plan/runtime_filter.h"

namespace cuvee {

/// What the planner needs to know besides the tree.
struct PlannerSettings {
  /// A single-stage query means what servers compute, so they get every expression of its scan as
  /// it is. Its columns have no names, and are neither pruned nor renamed.
  bool is_single_stage = false;
  Semantics on_server = {};
  Semantics in_broker = relational_semantics;
  std::int32_t groups_max = 0;  ///< The most groups that one server is asked for.
  /// The LIMIT of a request for aggregates without keys. The reply has one row regardless.
  std::int32_t ungrouped_limit = 0;
  bool fails_on_groups_limit = false;  ///< Whether too many groups are an error, and not a flag.
  std::size_t bytes_max = 0;           ///< Bounds the rows of a multi-stage request.
  QueryOptions options = {};           ///< For the servers.
};

struct PhysicalPlan {
  OperatorPtr root;
  std::vector<Leaf> leaves;
  std::vector<RuntimeFilter> runtime_filters;
};

/// Splits a query of either dialect between the servers and the broker. Filters, columns, partial
/// aggregates, limits and the keys of a join's small side go to the servers, wherever that changes
/// no answer. The rest becomes operators.
[[nodiscard]] QueryResult<PhysicalPlan> plan_query(LogicalPlan query, PlannerSettings settings);

/// Moves each condition of a multi-stage query as near to the tables as it can go, and orders inner
/// joins so that the largest input is probed and what narrows it most is joined first.
[[nodiscard]] Relation rewrite(Relation relation);

/// Inner joins of all `inputs`, under conditions that each read more than one of them.
[[nodiscard]] Relation order_joins(std::vector<Relation> inputs,
                                   std::vector<Expression> conditions);

/// Computes the result of a single-stage query from what the servers gave. Pinot's broker does not
/// know the type of a CAST, CASE, COALESCE or NULLIF that it computes itself: such a column is an
/// OBJECT of JSON text, and arithmetic on one gives a DOUBLE. It moves from `outputs`.
[[nodiscard]] QueryResult<OperatorPtr> project_result(const OperatorPtr& input,
                                                      std::span<Definition> outputs,
                                                      Semantics semantics);

}  // namespace cuvee
