#include "fakes/server/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <limits>
#include <utility>

#include "broker/protocol/wire_scalar.h"

namespace cuvee::fakes {

namespace {

constexpr std::size_t cached_statements_max = 64;
constexpr int instructions_between_stops = 4096;

std::string_view sqlite_type_of(Type type) {
  if (is_array(type) || storage_of(type) == Storage::text) {
    return "BLOB";
  }
  return storage_of(type) == Storage::real ? "REAL" : "INTEGER";
}

void bind_bytes(sqlite3_stmt* statement, int place, std::string_view bytes) {
  // A null pointer would bind SQL's NULL.
  sqlite3_bind_blob64(statement, place, bytes.empty() ? "" : bytes.data(), bytes.size(),
                      SQLITE_TRANSIENT);  // NOLINT(performance-no-int-to-ptr)
}

void bind_cell(sqlite3_stmt* statement, int place, const Column& column, std::size_t row) {
  if (is_array(column.type())) {
    ByteWriter packed;
    const Column::Range range = column.slots(row);
    for (std::size_t slot = range.begin; slot < range.end; ++slot) {
      write_scalar(packed, element_type(column.type()), column, slot);
    }
    bind_bytes(statement, place, packed.view());
  } else if (column.storage() == Storage::integer) {
    sqlite3_bind_int64(statement, place, column.integer(row));
  } else if (column.storage() == Storage::real) {
    sqlite3_bind_double(statement, place, column.real(row));
  } else {
    bind_bytes(statement, place, column.text(row));
  }
}

std::string_view stored_bytes(sqlite3_value* cell) {
  const auto* bytes = static_cast<const char*>(sqlite3_value_blob(cell));
  return {bytes, static_cast<std::size_t>(sqlite3_value_bytes(cell))};
}

void read_stored_cell(sqlite3_value* cell, Column& column) {
  if (is_array(column.type())) {
    for (ByteReader packed(stored_bytes(cell)); !packed.rest().empty();) {
      read_scalar(packed, element_type(column.type()), column);
    }
    column.end_array();
  } else if (column.storage() == Storage::integer) {
    column.append_integer(sqlite3_value_int64(cell));
  } else if (column.storage() == Storage::real) {
    column.append_real(sqlite3_value_type(cell) == SQLITE_NULL
                           ? std::numeric_limits<double>::quiet_NaN()
                           : sqlite3_value_double(cell));
  } else {
    column.append_text(stored_bytes(cell));
  }
}

}  // namespace

void Database::Closer::operator()(sqlite3* connection) const { sqlite3_close(connection); }

void Database::Closer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Result<Database::Extent> Database::allocate(std::span<const Type> types, std::size_t rows) {
  const std::lock_guard lock(mutex_);
  CUVEE_TRY(open());
  for (const Extent& extent : std::exchange(released_, {})) {
    CUVEE_TRY(execute(fmt::format("DELETE FROM {} WHERE id >= {} AND id < {}", extent.table,
                                  extent.first, extent.first + extent.count)));
  }
  std::string columns;
  for (std::size_t index = 0; index < types.size(); ++index) {
    columns += fmt::format(", c{} {}", index, sqlite_type_of(types[index]));
  }
  if (!tables_.contains(columns)) {
    const std::string name = fmt::format("t{}", tables_.size());
    CUVEE_TRY(
        execute(fmt::format("CREATE TABLE {} (id INTEGER PRIMARY KEY{}) STRICT", name, columns)));
    tables_[columns] = name;
  }
  const auto count = static_cast<std::int64_t>(rows);
  return Extent{tables_[columns], std::exchange(next_rowid_, next_rowid_ + count), count};
}

void Database::release(Extent extent) {
  const std::lock_guard lock(mutex_);
  released_.push_back(std::move(extent));
}

Status Database::insert(const Extent& extent, std::span<const Column> columns, Column::Range rows) {
  std::string sql = fmt::format("INSERT INTO {} VALUES (?", extent.table);
  for (std::size_t index = 0; index < columns.size(); ++index) {
    sql += ",?";
  }
  const std::lock_guard lock(mutex_);
  CUVEE_ASSIGN(sqlite3_stmt* const statement, prepare(sql + ")"));
  CUVEE_TRY(execute("BEGIN"));
  Status inserted;
  for (std::size_t row = rows.begin; row < rows.end && inserted; ++row) {
    int place = 1;
    sqlite3_bind_int64(statement, place, extent.first + static_cast<std::int64_t>(row));
    for (const Column& column : columns) {
      bind_cell(statement, ++place, column, row);
    }
    if (sqlite3_step(statement) != SQLITE_DONE) {
      inserted = last_error();
    }
    sqlite3_reset(statement);
  }
  CUVEE_TRY(execute("COMMIT"));
  return inserted;
}

Result<std::vector<std::int64_t>> Database::select(const Extent& extent, Column::Range rows,
                                                   const Condition& condition,
                                                   std::span<const std::size_t> wanted,
                                                   std::span<Column> output, const StopFlag& stop) {
  std::string sql = "SELECT id";
  for (const std::size_t index : wanted) {
    sql += fmt::format(", c{}", index);
  }
  sql += fmt::format(" FROM {} WHERE id >= ? AND id < ?{}{}", extent.table,
                     condition.sql.empty() ? "" : " AND ", condition.sql);

  const std::lock_guard lock(mutex_);
  CUVEE_ASSIGN(sqlite3_stmt* const statement, prepare(sql));
  int place = 0;
  for (const std::size_t row : {rows.begin, rows.end}) {
    sqlite3_bind_int64(statement, ++place, extent.first + static_cast<std::int64_t>(row));
  }
  for (const Value& parameter : condition.parameters) {
    bind_cell(statement, ++place, Column::repeat(parameter, 1), 0);
  }
  const auto must_stop = [](void* flag) { return static_cast<StopFlag*>(flag)->load() ? 1 : 0; };
  sqlite3_progress_handler(connection_.get(), instructions_between_stops, must_stop,
                           const_cast<StopFlag*>(&stop));
  std::vector<std::int64_t> places;
  while (sqlite3_step(statement) == SQLITE_ROW) {
    places.push_back(sqlite3_column_int64(statement, 0) - extent.first);
    for (std::size_t index = 0; index < output.size(); ++index) {
      read_stored_cell(sqlite3_column_value(statement, static_cast<int>(index) + 1), output[index]);
    }
  }
  sqlite3_progress_handler(connection_.get(), 0, nullptr, nullptr);
  if (sqlite3_reset(statement) != SQLITE_OK) {
    return last_error();
  }
  return places;
}

Status Database::open() {
  if (connection_) {
    return {};
  }
  sqlite3* connection = nullptr;
  const int outcome = sqlite3_open_v2(":memory:", &connection,
                                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  return outcome == SQLITE_OK ? execute("PRAGMA journal_mode = OFF") : last_error();
}

Status Database::execute(const std::string& sql) {
  const int outcome = sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr);
  return outcome == SQLITE_OK ? Status() : last_error();
}

Result<sqlite3_stmt*> Database::prepare(const std::string& sql) {
  if (const auto found = statements_.find(sql); found != statements_.end()) {
    return found->second.get();
  }
  if (statements_.size() == cached_statements_max) {
    statements_.clear();
  }
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) {
    return last_error();
  }
  statements_[sql].reset(statement);
  return statement;
}

Error Database::last_error() const {
  const bool was_stopped = sqlite3_errcode(connection_.get()) == SQLITE_INTERRUPT;
  return {was_stopped ? Failure::cancelled : Failure::invalid,
          fmt::format("SQLite: {}", sqlite3_errmsg(connection_.get()))};
}

}  // namespace cuvee::fakes
