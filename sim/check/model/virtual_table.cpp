#include "sim/check/model/virtual_table.h"

#include <sqlite3.h>

#include <algorithm>
#include <memory>
#include <set>

#include "broker/base/text.h"
#include "sim/check/model/sqlite_cells.h"
#include "sim/check/record/tokens.h"

namespace cuvee::sim::check {
namespace {

struct ShownTable : sqlite3_vtab {
  const VirtualTable* shown = nullptr;
};

/// Walks the rows of each part that lie on its side of the time boundary.
struct VirtualTableCursor : sqlite3_vtab_cursor {
  const VirtualTable* shown = nullptr;
  std::size_t part = 0;
  std::size_t row = 0;
  /// Where this part has each of the table's fields.
  std::vector<std::optional<std::size_t>> places;
  const Column* time = nullptr;
  Value boundary;
  Value null_time;  ///< What a null in the time column reads as.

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
    const std::optional<TimeBound>& bound = current().bound;
    if (const auto place = bound ? rows.find(bound->column) : std::nullopt) {
      if (Result<Value> value = parse_value(rows.columns[*place].type(), bound->value)) {
        time = &rows.columns[*place];
        boundary = *std::move(value);
        null_time = current().content->schema.fields[*place].default_null_value();
      }
    }
  }

  [[nodiscard]] bool is_offline_row() const {
    return compare(time->is_null(row) ? null_time : time->value(row), boundary) <= 0;
  }

  void settle() {
    while (!is_done()) {
      if (row == current().content->rows.row_count()) {
        enter(part + 1);
      } else if ((!current().hidden.empty() && current().hidden[row]) ||
                 (time != nullptr && is_offline_row() != current().is_offline)) {
        ++row;
      } else {
        return;
      }
    }
  }

  [[nodiscard]] Value value(std::size_t index) const {
    const Segment& content = *current().content;
    const std::optional<std::size_t> place = places[index];
    const Field& field = place ? content.schema.fields[*place] : *shown->fields[index];
    const bool keeps_nulls = content.schema.keeps_nulls(field, content.null_handling);
    const bool unifies = shown->table->unifies_defaults;
    if (place && !content.rows.columns[*place].is_null(row)) {
      Value stored = content.rows.columns[*place].value(row);
      // Where nulls are not stored, nothing tells the default from a null.
      const bool is_never_null = content.schema.column_based_null_handling && field.not_null;
      if (!unifies || keeps_nulls || is_never_null || stored != field.default_null_value()) {
        return stored;
      }
    }
    if (shown->table->null_handling && keeps_nulls) {
      return {};
    }
    return (unifies ? *shown->fields[index] : field).default_null_value();
  }

  /// Names the columns in which the row has a null that is stored as such, as in ",region,paid,".
  [[nodiscard]] std::string stored_nulls() const {
    const Segment& content = *current().content;
    std::string names = ",";
    for (std::size_t place = 0; place < content.schema.fields.size(); ++place) {
      const Field& field = content.schema.fields[place];
      if (content.rows.columns[place].is_null(row) &&
          content.schema.keeps_nulls(field, content.null_handling)) {
        names += field.name + ",";
      }
    }
    return names;
  }

  [[nodiscard]] ModelCell cell(std::size_t index) const {
    if (index < places.size()) {
      return to_model_cell(value(index));
    }
    switch (index - places.size()) {
      case 0:
        return std::string(current().cluster);
      case 1:
        return std::string(current().server);
      case 2:
        return std::string(current().segment);
      case 3:
        return static_cast<std::int64_t>(row);
      case 4:
        return stored_nulls();
      default:
        return current().shard_number;
    }
  }
};

VirtualTableCursor& cursor_of(sqlite3_vtab_cursor* cursor) {
  return *static_cast<VirtualTableCursor*>(cursor);
}

sqlite3_module make_segments_module() {
  sqlite3_module module{};
  module.xCreate = module.xConnect = [](sqlite3* database, void* shown, int,
                                        const char* const* names, sqlite3_vtab** made, char**) {
    auto table = std::make_unique<ShownTable>();
    table->shown = &static_cast<const VirtualTables*>(shown)->at(names[2]);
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
    *made = new VirtualTableCursor();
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
  module.xColumn = [](sqlite3_vtab_cursor* cursor, sqlite3_context* result, int index) {
    give_cell(result, cursor_of(cursor).cell(static_cast<std::size_t>(index)));
    return SQLITE_OK;
  };
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
    *id = static_cast<sqlite3_int64>(cursor_of(cursor).part << 32 | cursor_of(cursor).row);
    return SQLITE_OK;
  };
  return module;
}

std::string declare_columns(const std::vector<const Field*>& fields, bool numbers_shards) {
  std::string declaration = "CREATE TABLE shown(";
  for (const Field* field : fields) {
    const bool is_text = is_array(field->type) ||
                         (storage_of(field->type) == Storage::text && field->type != Type::decimal);
    declaration += quote_name(field->name) + (is_text ? " TEXT, " : " NUMERIC, ");
  }
  return declaration +
         R"("$clusterName" TEXT HIDDEN, "$hostName" TEXT HIDDEN, )"
         R"("$segmentName" TEXT HIDDEN, "$docId" INTEGER HIDDEN, "$nulls" TEXT HIDDEN)" +
         (numbers_shards ? ", _shard_num INTEGER HIDDEN)" : ")");
}

}  // namespace

VirtualTable::VirtualTable(const ModelTable& model, std::string_view sql) : table(&model) {
  // SQLite's tables have up to 2,000 columns, and some are taken by the virtual ones.
  constexpr std::size_t fields_max = 1'990;
  const bool is_too_wide = model.schema->fields.size() > fields_max;
  std::set<std::string> words;
  for (const SqlToken& token : split_sql(is_too_wide ? sql : "")) {
    words.insert(to_lower(token.text));
  }
  for (const Field& field : model.schema->fields) {
    if (!is_too_wide || words.contains(to_lower(field.name))) {
      fields.push_back(&field);
    }
  }
  std::ranges::sort(fields, {}, &Field::name);
  declaration = declare_columns(
      fields, model.numbers_shards && model.schema->find_ignoring_case("_shard_num") == nullptr);
}

void add_segments_module(sqlite3* database, VirtualTables& tables) {
  static const sqlite3_module module = make_segments_module();
  // SQLite takes the module's name for a table too, so it must be one that no table has.
  sqlite3_create_module(database, "model.segments", &module, &tables);
}

}  // namespace cuvee::sim::check
