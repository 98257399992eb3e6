#pragma once

#include <cstddef>
#include <vector>

#include "sim/check/record/tokens.h"

namespace cuvee::sim::check {

/// Where a query names a table, or calls a function in place of one.
struct TablePlace {
  std::size_t place = 0;  ///< The index of the name's first token.
  std::size_t times = 1;  ///< In a WITH query, how often that query is read.
};

/// Finds the tables of a query, in order. The name of a WITH query is not a table, and a WITH query
/// that nothing reads has no tables.
[[nodiscard]] std::vector<TablePlace> find_table_places(const std::vector<SqlToken>& tokens);

}  // namespace cuvee::sim::check
