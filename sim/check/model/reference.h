#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/check/model/virtual_table.h"

namespace cuvee::sim::check {

/// Checks that a model is a SELECT which SQLite can parse. Its tables need not exist yet.
[[nodiscard]] Status check_model_syntax(const std::string& sql);

/// The reference engine, which runs a query's model in SQLite over the segments that an answer
/// read. SQLite sees the segments as virtual tables, so nothing is loaded or copied.
class Reference {
 public:
  Reference();
  ~Reference();

  /// Replaces the tables that SQLite sees, for the model `sql`. The tables must outlive the calls
  /// that follow.
  Status show(std::span<const ModelTable* const> tables, std::string_view sql);
  /// The names of a statement's columns.
  Result<std::vector<std::string>> columns_of(const std::string& sql);
  /// Runs a statement. Refuses one that writes, and stops one that runs too long.
  Result<std::vector<ModelRow>> run(const std::string& sql);

 private:
  Status open();
  Status execute(const std::string& sql);

  VirtualTables shown_;         ///< The virtual tables that exist.
  bool null_handling_ = false;  ///< Whether the query that reads them has null handling.
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace cuvee::sim::check
