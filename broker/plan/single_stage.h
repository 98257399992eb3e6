#pragma once

#include <vector>

#include "broker/bind/single_stage/binder.h"
#include "broker/execute/operators.h"

namespace cuvee {

struct RowBounds {
  std::int64_t offset = 0;
  std::int64_t limit = 0;
  std::int32_t groups_max = 0;  ///< The most groups that one server is asked for.
};

/// Splits a query on one table between the servers and the broker. It completes `leaf`, which is
/// the plan's first and already has its table and options, and gives the operators above it.
[[nodiscard]] QueryResult<OperatorPtr> plan_single_stage(const BoundQuery& query, RowBounds bounds,
                                                         Leaf& leaf);

}  // namespace cuvee
