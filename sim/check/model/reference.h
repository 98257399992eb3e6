#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/check/model/virtual_table.h"

namespace cuvee::sim::check {

/// What can be said of a model before its tables exist: it must be a SELECT that SQLite can parse.
[[nodiscard]] Status check_model_syntax(const std::string& sql);

/// SQLite over segments. They are shown to it as a virtual table, so nothing is loaded or copied.
class Reference {
 public:
  Reference();
  ~Reference();

  /// In place of those shown before, and for that model. They must outlive the calls that follow.
  Status show(std::span<const ModelTable* const> tables, std::string_view sql);
  /// The names of a statement's columns.
  Result<std::vector<std::string>> columns_of(const std::string& sql);
  /// Refuses a statement that writes, and stops one that runs too long.
  Result<std::vector<ModelRow>> run(const std::string& sql);

 private:
  Status open();
  Status execute(const std::string& sql);

  ShownTables shown_;  ///< The virtual tables that exist.
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace cuvee::sim::check
