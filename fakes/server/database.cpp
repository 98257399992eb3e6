#include "fakes/server/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <new>
#include <utility>

#include "broker/protocol/wire_scalar.h"

namespace cuvee::fakes {

namespace {

constexpr std::size_t cached_statements_max = 64;
constexpr int instructions_between_stops = 4096;
/// A statement for each row takes half as long again, but a long statement is dear to compile.
constexpr std::size_t cells_an_insert = 512;
constexpr std::size_t long_inserts_min = 16;
/// SQLite's functions take up to 127 arguments.
constexpr std::size_t cells_a_call = 100;

/// Counting its memory would make SQLite take one lock, shared by all threads, at each allocation.
[[maybe_unused]] const int sqlite_configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

std::string_view sqlite_type_of(Type type) {
  if (is_array(type) || storage_of(type) == Storage::text) {
    return "BLOB";
  }
  return storage_of(type) == Storage::real ? "REAL" : "INTEGER";
}

void bind_bytes(sqlite3_stmt* statement, int place, std::string_view bytes,
                sqlite3_destructor_type lifetime) {
  // A null pointer would bind SQL's NULL.
  sqlite3_bind_blob64(statement, place, bytes.empty() ? "" : bytes.data(), bytes.size(), lifetime);
}

/// The column must last until the statement has run.
void bind_cell(sqlite3_stmt* statement, int place, const Column& column, std::size_t row) {
  if (is_array(column.type())) {
    ByteWriter packed;
    const Column::Range range = column.slots(row);
    for (std::size_t slot = range.begin; slot < range.end; ++slot) {
      write_scalar(packed, element_type(column.type()), column, slot);
    }
    bind_bytes(statement, place, packed.view(),
               SQLITE_TRANSIENT);  // NOLINT(performance-no-int-to-ptr)
  } else if (column.storage() == Storage::integer) {
    sqlite3_bind_int64(statement, place, column.integer(row));
  } else if (column.storage() == Storage::real) {
    sqlite3_bind_double(statement, place, column.real(row));
  } else {
    bind_bytes(statement, place, column.text(row), SQLITE_STATIC);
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

/// The SQL aggregate `gather(first, cell, ...)`, which appends the cells to the columns from number
/// `first` on. It spares SQLite leaving and entering its program for each row.
void gather_cells(sqlite3_context* context, int count, sqlite3_value** arguments) {
  const auto& columns = *static_cast<const std::vector<Column*>*>(sqlite3_user_data(context));
  auto next = static_cast<std::size_t>(sqlite3_value_int64(arguments[0]));
  try {
    for (sqlite3_value* cell : std::span(arguments + 1, arguments + count)) {
      read_stored_cell(cell, *columns[next++]);
    }
  } catch (const std::bad_alloc&) {
    sqlite3_result_error_nomem(context);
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
  const std::size_t many = 1 + cells_an_insert / (1 + columns.size());
  const std::size_t count = rows.end - rows.begin;
  const std::size_t middle = count < many * long_inserts_min ? rows.begin : rows.end - count % many;
  const std::lock_guard lock(mutex_);
  CUVEE_TRY(execute("BEGIN"));
  Status inserted = insert_by(many, extent, columns, {rows.begin, middle});
  if (inserted) {
    inserted = insert_by(1, extent, columns, {middle, rows.end});
  }
  CUVEE_TRY(execute("COMMIT"));
  return inserted;
}

Status Database::insert_by(std::size_t rows_at_once, const Extent& extent,
                           std::span<const Column> columns, Column::Range rows) {
  if (rows.begin == rows.end) {
    return {};
  }
  const std::vector<char> marks(1 + columns.size(), '?');
  const std::vector<std::string> tuples(rows_at_once, fmt::format("({})", fmt::join(marks, ",")));
  CUVEE_ASSIGN(sqlite3_stmt* const statement,
               prepare(fmt::format("INSERT OR FAIL INTO {} VALUES {}", extent.table,
                                   fmt::join(tuples, ","))));
  for (std::size_t row = rows.begin; row < rows.end;) {
    int place = 0;
    for (const std::size_t end = row + rows_at_once; row < end; ++row) {
      sqlite3_bind_int64(statement, ++place, extent.first + static_cast<std::int64_t>(row));
      for (const Column& column : columns) {
        bind_cell(statement, ++place, column, row);
      }
    }
    sqlite3_step(statement);
    if (sqlite3_reset(statement) != SQLITE_OK) {
      return last_error();
    }
  }
  return {};
}

Result<std::vector<std::int64_t>> Database::select(const Extent& extent, Column::Range rows,
                                                   const Condition& condition,
                                                   std::span<const std::size_t> wanted,
                                                   std::span<Column> output, const StopFlag& stop) {
  std::string sql = "SELECT gather(0, id";
  for (std::size_t at = 1; at <= wanted.size(); ++at) {
    sql += at % cells_a_call == 0 ? fmt::format("), gather({}", at) : "";
    sql += fmt::format(", c{}", wanted[at - 1]);
  }
  sql += fmt::format(") FROM {} WHERE id >= ? AND id < ?{}{}", extent.table,
                     condition.sql.empty() ? "" : " AND ", condition.sql);

  const std::lock_guard lock(mutex_);
  CUVEE_ASSIGN(sqlite3_stmt* const statement, prepare(sql));
  int place = 0;
  for (const std::size_t row : {rows.begin, rows.end}) {
    sqlite3_bind_int64(statement, ++place, extent.first + static_cast<std::int64_t>(row));
  }
  std::deque<Column> parameters;
  for (const Value& parameter : condition.parameters) {
    bind_cell(statement, ++place, parameters.emplace_back(Column::repeat(parameter, 1)), 0);
  }
  Column ids(Type::int64);
  gathered_ = {&ids};
  for (Column& column : output) {
    gathered_.push_back(&column);
  }
  const auto must_stop = [](void* flag) { return static_cast<StopFlag*>(flag)->load() ? 1 : 0; };
  sqlite3_progress_handler(connection_.get(), instructions_between_stops, must_stop,
                           const_cast<StopFlag*>(&stop));
  sqlite3_step(statement);
  sqlite3_progress_handler(connection_.get(), 0, nullptr, nullptr);
  if (sqlite3_reset(statement) != SQLITE_OK) {
    return last_error();
  }
  std::vector<std::int64_t> places(ids.size());
  std::ranges::transform(ids.integers(), places.begin(),
                         [&](std::int64_t id) { return id - extent.first; });
  return places;
}

Status Database::open() {
  if (connection_) {
    return {};
  }
  sqlite3* connection = nullptr;
  int outcome = sqlite3_open_v2(":memory:", &connection,
                                SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  if (outcome == SQLITE_OK) {
    outcome = sqlite3_create_function(connection, "gather", -1, SQLITE_UTF8, &gathered_, nullptr,
                                      gather_cells, [](sqlite3_context*) {});
  }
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
