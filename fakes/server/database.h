#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "broker/protocol/column.h"
#include "broker/runtime/world.h"

struct sqlite3;
struct sqlite3_stmt;

namespace cuvee::fakes {

/// One server's rows, in an in-memory SQLite. Any thread may call it. Calls take turns, so each
/// should handle some thousands of rows at most.
///
/// Rows with the same column types share a STRICT table, with columns c0, c1 and so on:
///   - INT, LONG, BOOLEAN and TIMESTAMP are INTEGER;
///   - FLOAT and DOUBLE are REAL, where SQL's NULL stands for NaN, which SQLite cannot hold;
///   - STRING, JSON and BYTES are a BLOB of their bytes, and BIG_DECIMAL one of its text;
///   - an array is a BLOB of its elements, packed.
/// It stores values only: null flags are a column of their own to it.
class Database {
 public:
  /// Consecutive rowids of one table.
  struct Extent {
    std::string table;
    std::int64_t first = 0;
    std::int64_t count = 0;
  };

  /// SQL over c0, c1 and so on, with a `?` for each parameter. Empty for every row.
  struct Condition {
    std::string sql;
    std::vector<Value> parameters;
  };

  Result<Extent> allocate(std::span<const Type> types, std::size_t rows);
  /// Its rows are deleted by a later allocate(), so that this never waits long.
  void release(Extent extent);
  /// Stores those rows of `columns` at the same places within the extent.
  Status insert(const Extent& extent, std::span<const Column> columns, Column::Range rows);
  /// Appends to `output` the columns numbered `wanted` of those rows that meet the condition, and
  /// gives the rows' places within the extent. Fails as cancelled soon after `stop` is raised.
  Result<std::vector<std::int64_t>> select(const Extent& extent, Column::Range rows,
                                           const Condition& condition,
                                           std::span<const std::size_t> wanted,
                                           std::span<Column> output, const StopFlag& stop);

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  Status open();
  /// `rows_at_once` divides the number of rows.
  Status insert_by(std::size_t rows_at_once, const Extent& extent, std::span<const Column> columns,
                   Column::Range rows);
  Status execute(const std::string& sql);
  Result<sqlite3_stmt*> prepare(const std::string& sql);
  [[nodiscard]] Error last_error() const;

  std::mutex mutex_;
  std::unique_ptr<sqlite3, Closer> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Closer>> statements_;
  std::map<std::string, std::string> tables_;  ///< Names, by their columns' declarations.
  std::vector<Extent> released_;
  std::vector<Column*> gathered_;  ///< Where the select() that is running puts its cells.
  std::int64_t next_rowid_ = 1;
};

}  // namespace cuvee::fakes
