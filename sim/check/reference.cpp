#include "sim/check/reference.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <cmath>

#include "broker/protocol/json_cell.h"
#include "broker/protocol/text.h"

namespace cuvee::sim::check {

struct Reference::Shown {
  const ModelTable* table = nullptr;
  std::vector<const Field*> fields;  ///< By name, as SELECT * has them. Virtual columns follow.
  std::string declaration;
};

namespace {

constexpr int model_steps_max = 500'000'000;
constexpr std::size_t model_rows_max = 5'000'000;

using ModelStatement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

struct ShownTable : sqlite3_vtab {
  const Reference::Shown* shown = nullptr;
};

/// Walks the rows of each part that lie on its side of the time boundary.
struct ShownCursor : sqlite3_vtab_cursor {
  const Reference::Shown* shown = nullptr;
  std::size_t part = 0;
  std::size_t row = 0;
  std::vector<std::optional<std::size_t>> places;  ///< Of the shown fields in this part.
  const Column* time = nullptr;
  Value boundary;

  [[nodiscard]] bool is_done() const { return part == shown->table->parts.size(); }
  [[nodiscard]] const ModelTable::Part& current() const { return shown->table->parts[part]; }

  void enter(std::size_t next) {
    part = next;
    row = 0;
    if (is_done()) {
      return;
    }
    const Batch& rows = current().content->rows;
    places.clear();
    for (const Field* field : shown->fields) {
      places.push_back(rows.find(field->name));
    }
    time = nullptr;
    const std::optional<TimeBound>& bound = current().bound ? current().bound : shown->table->bound;
    if (const auto place = bound ? rows.find(bound->column) : std::nullopt) {
      if (Result<Value> value = parse_value(rows.columns[*place].type(), bound->value)) {
        time = &rows.columns[*place];
        boundary = *std::move(value);
      }
    }
  }

  void settle() {
    while (!is_done()) {
      if (row == current().content->rows.row_count()) {
        enter(part + 1);
      } else if ((!current().hidden.empty() && current().hidden[row]) ||
                 (time != nullptr &&
                  (compare(time->value(row), boundary) <= 0) != current().is_offline)) {
        ++row;
      } else {
        return;
      }
    }
  }

  [[nodiscard]] Value value(std::size_t index) const {
    const Segment& content = *current().content;
    const std::optional<std::size_t> place = places[index];
    if (place && !content.rows.columns[*place].is_null(row)) {
      return content.rows.columns[*place].value(row);
    }
    const Field& field = place ? content.schema.fields[*place] : *shown->fields[index];
    const bool is_null =
        shown->table->null_handling && content.schema.keeps_nulls(field, content.null_handling);
    return is_null ? Value() : field.default_null_value();
  }

  [[nodiscard]] ModelCell cell(std::size_t index) const {
    if (index < places.size()) {
      return to_model_cell(value(index));
    }
    switch (index - places.size()) {
      case 0:
        return current().cluster;
      case 1:
        return current().server;
      case 2:
        return current().segment;
      case 3:
        return static_cast<std::int64_t>(row);
      default:
        return current().shard_number;
    }
  }
};

ShownCursor& cursor_of(sqlite3_vtab_cursor* cursor) { return *static_cast<ShownCursor*>(cursor); }

int give_cell(sqlite3_vtab_cursor* cursor, sqlite3_context* result, int index) {
  const ModelCell cell = cursor_of(cursor).cell(static_cast<std::size_t>(index));
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    sqlite3_result_int64(result, *integer);
  } else if (const auto* real = std::get_if<double>(&cell)) {
    sqlite3_result_double(result, *real);
  } else if (const auto* text = std::get_if<std::string>(&cell)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLITE_TRANSIENT is such a cast.
    sqlite3_result_text64(result, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  }
  return SQLITE_OK;
}

sqlite3_module make_segments_module() {
  sqlite3_module module{};
  module.xCreate = module.xConnect = [](sqlite3* database, void* shown, int,
                                        const char* const* names, sqlite3_vtab** made, char**) {
    auto table = std::make_unique<ShownTable>();
    table->shown = static_cast<const Reference::ShownTables*>(shown)->at(names[2]).get();
    const int status = sqlite3_declare_vtab(database, table->shown->declaration.c_str());
    *made = status == SQLITE_OK ? table.release() : nullptr;
    return status;
  };
  module.xDestroy = module.xDisconnect = [](sqlite3_vtab* table) {
    delete static_cast<ShownTable*>(table);
    return SQLITE_OK;
  };
  module.xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_OK; };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** made) {
    *made = new ShownCursor();
    cursor_of(*made).shown = static_cast<ShownTable*>(table)->shown;
    return SQLITE_OK;
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete &cursor_of(cursor);
    return SQLITE_OK;
  };
  module.xFilter = [](sqlite3_vtab_cursor* cursor, int, const char*, int, sqlite3_value**) {
    cursor_of(cursor).enter(0);
    cursor_of(cursor).settle();
    return SQLITE_OK;
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) {
    ++cursor_of(cursor).row;
    cursor_of(cursor).settle();
    return SQLITE_OK;
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) { return cursor_of(cursor).is_done() ? 1 : 0; };
  module.xColumn = give_cell;
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
    *id = static_cast<sqlite3_int64>(cursor_of(cursor).part << 32 | cursor_of(cursor).row);
    return SQLITE_OK;
  };
  return module;
}

std::string quote_model_name(const std::string& name) {
  return '"' + absl::StrReplaceAll(name, {{"\"", "\"\""}}) + '"';
}

std::string declare_columns(const std::vector<const Field*>& fields, bool numbers_shards) {
  std::string declaration = "CREATE TABLE shown(";
  for (const Field* field : fields) {
    const bool is_text = is_array(field->type) ||
                         (storage_of(field->type) == Storage::text && field->type != Type::decimal);
    declaration += quote_model_name(field->name) + (is_text ? " TEXT, " : " NUMERIC, ");
  }
  return declaration +
         R"("$clusterName" TEXT HIDDEN, "$hostName" TEXT HIDDEN, )"
         R"("$segmentName" TEXT HIDDEN, "$docId" INTEGER HIDDEN)" +
         (numbers_shards ? ", _shard_num INTEGER HIDDEN)" : ")");
}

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

ModelCell read_model_cell(sqlite3_stmt* statement, int index) {
  switch (sqlite3_column_type(statement, index)) {
    case SQLITE_NULL:
      return {};
    case SQLITE_INTEGER:
      return static_cast<std::int64_t>(sqlite3_column_int64(statement, index));
    case SQLITE_FLOAT:
      return sqlite3_column_double(statement, index);
    default:
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, index));
      const auto size = static_cast<std::size_t>(sqlite3_column_bytes(statement, index));
      return size == 0 ? std::string() : std::string(text, size);
  }
}

}  // namespace

ModelCell to_model_cell(const Value& value) {
  if (value.is_null()) {
    return {};
  }
  if (is_array(value.type())) {
    return to_json_text(value);
  }
  if (storage_of(value.type()) == Storage::integer) {
    return value.as_integer();
  }
  if (is_numeric(value.type())) {
    const double real = value.to_double();
    return std::isnan(real) ? ModelCell() : ModelCell(real);
  }
  return value.type() == Type::bytes ? to_hex(value.as_text()) : value.as_text();
}

Status check_model_syntax(const std::string& sql) {
  Reference empty;
  CUVEE_TRY(empty.show({}));
  // SQLite parses the whole statement before it looks up a name.
  const Result<std::vector<std::string>> columns = empty.columns_of(sql);
  return columns || columns.error().message.starts_with("no such table") ? Status()
                                                                         : columns.error();
}

Reference::Reference() : database_(nullptr, sqlite3_close) {}

Reference::~Reference() = default;

Status Reference::open() {
  static const sqlite3_module module = make_segments_module();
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
  sqlite3_create_module(database, "segments", &module, &shown_);
  return {};
}

Status Reference::execute(const std::string& sql) {
  if (sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    return invalid(sqlite3_errmsg(database_.get()));
  }
  return {};
}

Status Reference::show(std::span<const ModelTable* const> tables) {
  if (!database_) {
    CUVEE_TRY(open());
  }
  std::map<std::string, Shown> wanted;
  for (const ModelTable* table : tables) {
    Shown& shown = wanted[to_lower(table->name)] = {table, {}, {}};
    for (const Field& field : table->schema->fields) {
      shown.fields.push_back(&field);
    }
    std::ranges::sort(shown.fields, {}, &Field::name);
    shown.declaration = declare_columns(
        shown.fields,
        table->numbers_shards && table->schema->find_ignoring_case("_shard_num") == nullptr);
  }
  for (auto old = shown_.begin(); old != shown_.end();) {
    const auto same = wanted.find(old->first);
    if (same != wanted.end() && same->second.declaration == old->second->declaration) {
      *(old++)->second = std::move(wanted.extract(same).mapped());
      continue;
    }
    CUVEE_TRY(execute("DROP TABLE IF EXISTS " + quote_model_name(old->first)));
    old = shown_.erase(old);
  }
  for (auto& [name, shown] : wanted) {
    shown_[name] = std::make_unique<Shown>(std::move(shown));
    CUVEE_TRY(
        execute(fmt::format("CREATE VIRTUAL TABLE {} USING segments", quote_model_name(name))));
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
      cell = read_model_cell(statement.get(), index++);
    }
  }
  if (status != SQLITE_DONE) {
    return invalid(sqlite3_errmsg(database_.get()));
  }
  return rows;
}

}  // namespace cuvee::sim::check
