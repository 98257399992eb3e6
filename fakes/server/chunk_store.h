#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "broker/data/column.h"

struct sqlite3;
struct sqlite3_stmt;

namespace cuvee::fakes {

/// Stores one server's rows in an in-memory SQLite. Any thread may call it, and the calls take
/// turns.
///
/// It stores by column, as Pinot does: an SQL row holds a chunk, which is some thousands of one
/// column's cells. An SQL row for each of the table's rows is several times slower to write and to
/// scan, and SQLite's comparisons are not Pinot's.
class ChunkStore {
 public:
  /// A range of consecutive chunk ids.
  struct Extent {
    std::int64_t first = 0;
    std::int64_t count = 0;
  };

  Result<Extent> allocate(std::size_t chunks);
  /// Frees an extent. Its chunks are deleted by a later allocate(), so that this call never waits
  /// long.
  void release(Extent extent);
  /// Stores the chunks under consecutive ids.
  Status insert(std::int64_t first_id, std::span<const Column> chunks);
  /// Reads a chunk. `type` must be the type that it was stored with.
  Result<Column> select(std::int64_t id, Type type);

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Closer>;

  Status open();
  Status prepare(const char* sql, Statement& statement);
  Status execute(const Statement& statement);
  [[nodiscard]] Error last_error() const;

  std::mutex mutex_;
  std::unique_ptr<sqlite3, Closer> connection_;
  Statement insert_;
  Statement select_;
  Statement delete_;
  std::vector<Extent> released_;
  std::int64_t next_id_ = 1;
};

}  // namespace cuvee::fakes
