#pragma once

#include <cstddef>
#include <vector>

#include "sim/check/record/tokens.h"

namespace cuvee::sim::check {

/// Where a query names a table, or calls a function in place of one.
struct TablePlace {
  std::size_t place = 0;  ///< Of the name's first token.
  std::size_t times = 1;  ///< Inside a WITH query, as often as that is read.
};

/// In order. The name of a WITH query is no table's, and one that nothing reads has no tables.
[[nodiscard]] std::vector<TablePlace> find_table_places(const std::vector<SqlToken>& tokens);

}  // namespace cuvee::sim::check
