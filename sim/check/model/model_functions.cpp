#include "sim/check/model/model_functions.h"

#include <absl/strings/numbers.h>
#include <sqlite3.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "broker/base/json.h"
#include "sim/check/model/sqlite_cells.h"

namespace cuvee::sim::check {
namespace {

void as_float(sqlite3_context* result, int /*count*/, sqlite3_value** operands) {
  if (const std::optional<double> number = number_in(read_cell(operands[0]))) {
    sqlite3_result_double(result, static_cast<float>(*number));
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

/// A quotient of two exact integers is correctly rounded, so this gives the DOUBLE that is nearest
/// to the decimal.
void as_decimal(sqlite3_context* result, int /*count*/, sqlite3_value** operands) {
  constexpr double unit = 1e6;
  if (const std::optional<double> number = number_in(read_cell(operands[0]))) {
    sqlite3_result_double(result, std::round(*number * unit) / unit + 0.0);
  }
}

void any_between(sqlite3_context* result, int /*count*/, sqlite3_value** operands) {
  give_cell(result,
            ModelRange{sqlite3_value_double(operands[0]), sqlite3_value_double(operands[1])});
}

/// The numbers among the cells, and those in their arrays.
std::vector<double> sorted_numbers(const std::vector<ModelCell>& cells) {
  std::vector<double> numbers;
  for (const ModelCell& cell : cells) {
    const auto* text = std::get_if<std::string>(&cell);
    if (const std::optional<double> number = number_in(cell)) {
      numbers.push_back(*number);
    } else if (const Result<Json> list = parse_json(text != nullptr ? *text : "[]")) {
      for (const Json& element : *list) {
        if (element.is_number()) {
          numbers.push_back(element.get<double>());
        }
      }
    }
  }
  std::ranges::sort(numbers);
  return numbers;
}

/// Each number stands at the middle of its share of the ranks, and an estimate may lie between two.
void near_percentile(sqlite3_context* result, int /*count*/, sqlite3_value** operands) {
  const std::vector<double> numbers = sorted_numbers(read_cells(operands[0]));
  if (numbers.empty()) {
    return;
  }
  const auto count = static_cast<double>(numbers.size());
  const double rank = sqlite3_value_double(operands[1]) / 100 * count - 0.5;
  const double error = sqlite3_value_double(operands[2]) / 100 * count;
  const auto at = [&](double place) {
    return numbers[static_cast<std::size_t>(std::fmin(std::fmax(place, 0), count - 1))];
  };
  give_cell(result, ModelRange{at(std::floor(rank - error)), at(std::ceil(rank + error))});
}

using CollectedCells = std::deque<ModelCell>;

/// SQLite gives an aggregate zeroed bytes for its state. These hold a pointer, which collect()'s
/// last call deletes.
CollectedCells& collected_by(sqlite3_context* call) {
  auto& cells = *static_cast<CollectedCells**>(sqlite3_aggregate_context(call, sizeof(void*)));
  cells = cells != nullptr ? cells : new CollectedCells();
  return *cells;
}

void add_collect(sqlite3* database) {
  const auto add = [](sqlite3_context* call, int, sqlite3_value** operands) {
    collected_by(call).push_back(read_cell(operands[0]));
  };
  const auto finish = [](sqlite3_context* call) {
    const std::unique_ptr<CollectedCells> cells(&collected_by(call));
    give_cells(call, *cells);
  };
  const auto show = [](sqlite3_context* call) { give_cells(call, collected_by(call)); };
  const auto drop_oldest = [](sqlite3_context* call, int, sqlite3_value**) {
    if (CollectedCells& cells = collected_by(call); !cells.empty()) {
      cells.pop_front();
    }
  };
  sqlite3_create_window_function(database, "collect", 1, SQLITE_UTF8, nullptr, add, finish, show,
                                 drop_oldest, nullptr);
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
  add("as_decimal", 1, as_decimal);
  add("any_between", 2, any_between);
  add("near_percentile", 3, near_percentile);
  add_collect(database);
}

}  // namespace cuvee::sim::check
