#include "sim/check/model/model_functions.h"

#include <absl/strings/numbers.h>
#include <sqlite3.h>

#include "sim/check/model/sqlite_cells.h"

namespace cuvee::sim::check {
namespace {

void as_float(sqlite3_context* result, int /*count*/, sqlite3_value** operands) {
  if (sqlite3_value_type(operands[0]) != SQLITE_NULL) {
    sqlite3_result_double(result, static_cast<float>(sqlite3_value_double(operands[0])));
  }
}

/// SQLite's own reading of a number can be wrong in the last bit.
void as_double(sqlite3_context* result, int /*count*/, sqlite3_value** operands) {
  const ModelCell cell = read_cell(operands[0]);
  const auto* text = std::get_if<std::string>(&cell);
  if (double number = 0; text != nullptr && absl::SimpleAtod(*text, &number)) {
    sqlite3_result_double(result, number);
  } else {
    sqlite3_result_error(result, "as_double() takes the text of a number", -1);
  }
}

}  // namespace

void add_model_functions(sqlite3* database) {
  const auto add = [&](const char* name, int count,
                       void (*compute)(sqlite3_context*, int, sqlite3_value**)) {
    sqlite3_create_function(database, name, count, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                            compute, nullptr, nullptr);
  };
  add("as_float", 1, as_float);
  add("as_double", 1, as_double);
}

}  // namespace cuvee::sim::check
