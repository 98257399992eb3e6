#pragma once

#include <string>

#include "sim/explore/pools.h"
#include "sim/explore/query_tree.h"

namespace cuvee::sim {

struct NamedPools {
  std::string table;  ///< As SQL spells it, without a database.
  Pools pools;
};

/// A multi-stage query over a join, a subquery, a set operation or a window of two tables, which
/// may be the same. Each must have a column that TermMaker can query.
[[nodiscard]] QueryTree draw_multi_stage_query(const NamedPools& left, const NamedPools& right,
                                               Dice& dice);

}  // namespace cuvee::sim
