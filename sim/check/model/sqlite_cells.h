#pragma once

#include <deque>

#include "sim/check/model/model_table.h"

struct sqlite3_context;
struct sqlite3_value;

// Cells on their way into and out of SQLite. A range, and a list of cells, travel as BLOBs.
namespace cuvee::sim::check {

[[nodiscard]] ModelCell read_cell(sqlite3_value* value);
/// Makes the cell the result of an SQL function, or of a virtual table's column.
void give_cell(sqlite3_context* result, const ModelCell& cell);

/// Reads what give_cells() gave. Any other value is a list of one cell.
[[nodiscard]] std::vector<ModelCell> read_cells(sqlite3_value* value);
void give_cells(sqlite3_context* result, const std::deque<ModelCell>& cells);

}  // namespace cuvee::sim::check
