#include "sim/check/model/reference.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <utility>

#include "broker/base/text.h"
#include "sim/check/model/library_functions.h"
#include "sim/check/model/model_functions.h"
#include "sim/check/model/sqlite_cells.h"
#include "sim/check/record/tokens.h"

namespace cuvee::sim::check {
namespace {

constexpr int model_steps_max = 500'000'000;
constexpr std::size_t model_rows_max = 5'000'000;

using ModelStatement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

Result<ModelStatement> prepare_model(sqlite3* database, const std::string& sql) {
  sqlite3_stmt* raw = nullptr;
  const int status = sqlite3_prepare_v2(database, sql.c_str(), -1, &raw, nullptr);
  ModelStatement statement(raw, sqlite3_finalize);
  if (status != SQLITE_OK) {
    return invalid(sqlite3_errmsg(database));
  }
  // ATTACH and BEGIN count as read-only, but have no columns.
  if (sqlite3_column_count(raw) == 0 || sqlite3_stmt_readonly(raw) == 0) {
    return invalid("a model must be a SELECT");
  }
  return statement;
}

}  // namespace

Status check_model_syntax(const std::string& sql) {
  Reference empty;
  CUVEE_TRY(empty.show({}, sql));
  // SQLite parses the whole statement before it looks up a name.
  const Result<std::vector<std::string>> columns = empty.columns_of(sql);
  return columns || columns.error().message.starts_with("no such table") ? Status()
                                                                         : columns.error();
}

Reference::Reference() : database_(nullptr, sqlite3_close) {}

Reference::~Reference() = default;

Status Reference::open() {
  sqlite3* database = nullptr;
  const int status =
      sqlite3_open_v2(":memory:", &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(database);
  if (status != SQLITE_OK) {
    return invalid(sqlite3_errstr(status));
  }
  // Otherwise a misspelt "column" is taken for a string.
  sqlite3_db_config(database, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  // SQLite 3.40 gives wrong rows for some outer joins in the subqueries that it rewrites.
  // So all its optimisations are off but one, without which a window takes quadratic time.
  constexpr unsigned sliding_windows = 0x2;
  sqlite3_test_control(SQLITE_TESTCTRL_OPTIMIZATIONS, database, ~sliding_windows);
  sqlite3_progress_handler(database, model_steps_max, [](void*) { return 1; }, nullptr);
  add_segments_module(database, shown_);
  add_model_functions(database);
  add_library_functions(database, null_handling_);
  // SQLite compares text by its bytes, which in this encoding gives Pinot's order.
  return execute("PRAGMA encoding = 'UTF-16be'");
}

Status Reference::execute(const std::string& sql) {
  if (sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    return invalid(sqlite3_errmsg(database_.get()));
  }
  return {};
}

Status Reference::show(std::span<const ModelTable* const> tables, std::string_view sql) {
  if (!database_) {
    CUVEE_TRY(open());
  }
  null_handling_ = !tables.empty() && tables[0]->null_handling;
  VirtualTables wanted;
  for (const ModelTable* table : tables) {
    wanted.insert_or_assign(to_lower(table->name), VirtualTable(*table, sql));
  }
  for (auto old = shown_.begin(); old != shown_.end();) {
    const auto same = wanted.find(old->first);
    if (same != wanted.end() && same->second.declaration == old->second.declaration) {
      (old++)->second = std::move(wanted.extract(same).mapped());
      continue;
    }
    CUVEE_TRY(execute("DROP TABLE IF EXISTS " + quote_name(old->first)));
    old = shown_.erase(old);
  }
  for (auto& [name, shown] : wanted) {
    shown_.emplace(name, std::move(shown));
    CUVEE_TRY(
        execute(fmt::format("CREATE VIRTUAL TABLE {} USING \"model.segments\"", quote_name(name))));
  }
  return {};
}

Result<std::vector<std::string>> Reference::columns_of(const std::string& sql) {
  CUVEE_ASSIGN(const ModelStatement statement, prepare_model(database_.get(), sql));
  std::vector<std::string> names(sqlite3_column_count(statement.get()));
  for (int index = 0; std::string & name : names) {
    name = sqlite3_column_name(statement.get(), index++);
  }
  return names;
}

Result<std::vector<ModelRow>> Reference::run(const std::string& sql) {
  CUVEE_ASSIGN(const ModelStatement statement, prepare_model(database_.get(), sql));
  std::vector<ModelRow> rows;
  int status = SQLITE_OK;
  while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) {
    if (rows.size() == model_rows_max) {
      return invalid(fmt::format("it gives more than {} rows before its LIMIT", model_rows_max));
    }
    ModelRow& row = rows.emplace_back(sqlite3_column_count(statement.get()));
    for (int index = 0; ModelCell & cell : row) {
      cell = read_cell(sqlite3_column_value(statement.get(), index++));
    }
  }
  if (status != SQLITE_DONE) {
    return invalid(sqlite3_errmsg(database_.get()));
  }
  return rows;
}

}  // namespace cuvee::sim::check
