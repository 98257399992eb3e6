#pragma once

#include <string_view>

#include "broker/data/column.h"

// The sections of an encoded DataTable, which decode_data_table() finds and read_table_cells()
// reads.

namespace cuvee {

struct TableSections {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::string_view errors;
  std::string_view dictionary;
  std::string_view schema;
  std::string_view fixed;
  std::string_view variable;
  std::string_view metadata;
};

[[nodiscard]] Error damaged_table(std::string_view part);
/// Fills `batch`, which must have the table's columns and no rows. Returns whether the table had
/// null bitmaps.
[[nodiscard]] Result<bool> read_table_cells(const TableSections& table, Batch& batch);

}  // namespace cuvee
