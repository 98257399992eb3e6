#include "fakes/server/chunk_store.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <utility>

namespace cuvee::fakes {

namespace {

/// Counting its memory would make SQLite take one lock, shared by all threads, at each allocation.
[[maybe_unused]] const int sqlite_configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

}  // namespace

void ChunkStore::Closer::operator()(sqlite3* connection) const { sqlite3_close(connection); }

void ChunkStore::Closer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Result<ChunkStore::Extent> ChunkStore::allocate(std::size_t chunks) {
  const std::lock_guard lock(mutex_);
  CUVEE_TRY(open());
  for (const Extent& extent : std::exchange(released_, {})) {
    sqlite3_bind_int64(delete_.get(), 1, extent.first);
    sqlite3_bind_int64(delete_.get(), 2, extent.first + extent.count);
    CUVEE_TRY(execute(delete_));
  }
  const auto count = static_cast<std::int64_t>(chunks);
  return Extent{std::exchange(next_id_, next_id_ + count), count};
}

void ChunkStore::release(Extent extent) {
  const std::lock_guard lock(mutex_);
  released_.push_back(extent);
}

Status ChunkStore::insert(std::int64_t first_id, std::span<const Column> chunks) {
  for (const Column& chunk : chunks) {
    const std::string packed = chunk.pack();
    const std::lock_guard lock(mutex_);
    sqlite3_bind_int64(insert_.get(), 1, first_id++);
    if (sqlite3_bind_blob64(insert_.get(), 2, packed.data(), packed.size(), SQLITE_STATIC) !=
        SQLITE_OK) {
      return last_error();
    }
    CUVEE_TRY(execute(insert_));
  }
  return {};
}

Result<Column> ChunkStore::select(std::int64_t id, Type type) {
  const std::lock_guard lock(mutex_);
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> query(select_.get(),
                                                                      &sqlite3_reset);
  sqlite3_bind_int64(query.get(), 1, id);
  const void* packed =
      sqlite3_step(query.get()) == SQLITE_ROW ? sqlite3_column_blob(query.get(), 0) : nullptr;
  if (packed == nullptr) {
    return last_error();
  }
  return Column::unpack(type, {static_cast<const char*>(packed),
                               static_cast<std::size_t>(sqlite3_column_bytes(query.get(), 0))});
}

Status ChunkStore::open() {
  if (delete_) {
    return {};
  }
  sqlite3* connection = nullptr;
  const int opened = sqlite3_open_v2(":memory:", &connection,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  constexpr const char* layout =
      "PRAGMA journal_mode = OFF; PRAGMA secure_delete = OFF;"
      "CREATE TABLE chunks (id INTEGER PRIMARY KEY, cells BLOB NOT NULL) STRICT";
  if (opened != SQLITE_OK ||
      sqlite3_exec(connection, layout, nullptr, nullptr, nullptr) != SQLITE_OK) {
    return last_error();
  }
  CUVEE_TRY(prepare("INSERT INTO chunks VALUES (?, ?)", insert_));
  CUVEE_TRY(prepare("SELECT cells FROM chunks WHERE id = ?", select_));
  return prepare("DELETE FROM chunks WHERE id >= ? AND id < ?", delete_);
}

Status ChunkStore::prepare(const char* sql, Statement& statement) {
  sqlite3_stmt* prepared = nullptr;
  const int outcome = sqlite3_prepare_v2(connection_.get(), sql, -1, &prepared, nullptr);
  statement.reset(prepared);
  return outcome == SQLITE_OK ? Status() : last_error();
}

Status ChunkStore::execute(const Statement& statement) {
  sqlite3_step(statement.get());
  return sqlite3_reset(statement.get()) == SQLITE_OK ? Status() : last_error();
}

Error ChunkStore::last_error() const {
  return invalid(fmt::format("SQLite: {}", sqlite3_errmsg(connection_.get())));
}

}  // namespace cuvee::fakes
