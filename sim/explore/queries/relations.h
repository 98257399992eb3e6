#pragma once

#include <string>
#include <vector>

#include "sim/explore/queries/terms.h"

namespace cuvee::sim {

struct NamedPools {
  std::string table;  ///< As SQL spells it, without a database.
  Pools pools;
  std::string model_table = {};  ///< Set if the model spells the table otherwise.
};

/// Draws a multi-stage query with joins, subqueries, WITH, set operations and windows, nested as
/// far as tables of `rows_max` rows allow. Each table must have a column that TermMaker can query.
[[nodiscard]] QueryTree draw_multi_stage_query(std::vector<NamedPools> tables, std::size_t rows_max,
                                               SqlMode mode, Dice& dice);

}  // namespace cuvee::sim
