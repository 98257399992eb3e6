#pragma once

#include "sim/check/model/model_table.h"

struct sqlite3_context;
struct sqlite3_value;

namespace cuvee::sim::check {

[[nodiscard]] ModelCell read_cell(sqlite3_value* value);
/// Makes the cell the result of an SQL function, or of a virtual table's column.
void give_cell(sqlite3_context* result, const ModelCell& cell);

}  // namespace cuvee::sim::check
