#pragma once

#include <vector>

#include "broker/bind/multi_stage/bind.h"
#include "broker/execute/operators.h"

namespace cuvee {

/// Narrows a leaf to the rows whose `column` is among the keys of another part of the plan.
struct KeyFilter {
  OperatorPtr source;
  Evaluator key;  ///< Over the rows of `source`.
  bool matches_null = false;
  std::size_t leaf = 0;
  Expression column = {};
  Type column_type = Type::unknown;

  /// Runs `source`. The condition may let other rows through too, and is TRUE if it is no use.
  [[nodiscard]] QueryResult<Expression> condition(Execution& execution) const;
};

struct MultiStageSettings {
  bool null_handling = false;
  std::int32_t groups_max = 0;
  bool fails_on_groups_limit = false;
  std::size_t bytes_max = 0;
  QueryOptions options = {};  ///< For the servers.
};

struct MultiStagePlan {
  OperatorPtr root;
  std::vector<Leaf> leaves;
  std::vector<KeyFilter> key_filters;
};

/// Splits a query between the servers and the broker. Filters, columns, partial aggregates, limits
/// and the keys of a join's small side go to the servers, wherever that changes no answer.
[[nodiscard]] QueryResult<MultiStagePlan> plan_multi_stage(BoundRelation query,
                                                           const MultiStageSettings& settings);

}  // namespace cuvee
