#pragma once

#include "broker/execute/operators.h"

namespace cuvee {

/// Narrows one input of a join to the rows whose `column` is among the keys of the other input,
/// which is read in an earlier round. The planner passes it down the tree until a leaf takes it.
struct RuntimeFilter {
  OperatorPtr source;
  Evaluator key;  ///< Over the rows of `source`.
  bool matches_null = false;
  int round = 0;  ///< The first round in which the keys are known.
  /// A column of the relation that is being planned. Once a leaf has taken the filter, it is a
  /// column of that leaf's table, and `column_type` and `leaf` are set.
  Expression column;
  Type column_type = Type::unknown;
  std::size_t leaf = 0;

  /// Runs `source`. The condition may let other rows through too, and is TRUE if it is no use.
  [[nodiscard]] QueryResult<Expression> condition(Execution& execution) const;
};

}  // namespace cuvee
