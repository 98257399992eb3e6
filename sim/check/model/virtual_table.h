#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/check/model/model_table.h"

struct sqlite3;

namespace cuvee::sim::check {

/// A model's table as SQLite is to see it.
struct VirtualTable {
  /// `model` must outlive every statement that reads it. Of a table that is too wide for SQLite,
  /// only the columns that `sql` names are shown.
  VirtualTable(const ModelTable& model, std::string_view sql);

  const ModelTable* table;
  std::vector<const Field*> fields;  ///< By name, as SELECT * has them. Virtual columns follow.
  std::string declaration;
};

/// By name, in lower case.
using VirtualTables = std::map<std::string, VirtualTable>;

/// Registers the module `segments`. `CREATE VIRTUAL TABLE name USING segments` then gives a table
/// that reads that entry of `tables`, which must stay for as long as the table does.
void add_segments_module(sqlite3* database, VirtualTables& tables);

}  // namespace cuvee::sim::check
