#include "sim/check/model/library_functions.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <memory>
#include <span>

#include "broker/base/json.h"
#include "broker/base/text.h"
#include "sim/check/model/library_call.h"
#include "sim/check/model/sqlite_cells.h"

namespace cuvee::sim::check {
namespace {

/// Undoes to_model_cell().
Result<Value> to_typed_value(const ModelCell& cell, Type type) {
  const auto* integer = std::get_if<std::int64_t>(&cell);
  const auto* text = std::get_if<std::string>(&cell);
  const std::optional<double> number = number_in(cell);
  if (std::holds_alternative<std::monostate>(cell)) {
    return Value::null(type);
  }
  if (text != nullptr && is_array(type)) {
    CUVEE_ASSIGN(const Json list, parse_json(*text));
    std::vector<Value> elements;
    for (const Json& element : list) {
      CUVEE_ASSIGN(elements.emplace_back(),
                   parse_value(element_type(type), element.is_string() ? element.get<std::string>()
                                                                       : dump_json(element)));
    }
    return Value::array(type, std::move(elements));
  }
  if (text != nullptr) {
    return is_character_type(type) ? Value::text(type, *text) : parse_value(type, *text);
  }
  if (number && type == Type::decimal) {
    CUVEE_ASSIGN(const Decimal decimal, Decimal::from_double(*number));
    return Value::decimal(decimal);
  }
  if (number && (type == Type::float32 || type == Type::float64)) {
    return Value::real(type, *number);
  }
  if (integer != nullptr && !is_array(type) && storage_of(type) == Storage::integer) {
    return Value::integer(type, *integer);
  }
  return invalid(fmt::format("an operand is no {}", to_string(type)));
}

/// A call as one place in a model makes it. SQLite keeps this from one row to the next.
struct PreparedCall {
  std::vector<LibraryCall::Operand> operands;
  LibraryCall call;
};

/// `values` begin with a signature such as "percentile(DOUBLE, literal INT)".
Result<PreparedCall> prepare_call(std::span<sqlite3_value*> values, Semantics semantics) {
  const ModelCell first = values.empty() ? ModelCell() : read_cell(values[0]);
  const auto* signature = std::get_if<std::string>(&first);
  const std::size_t open = signature != nullptr ? signature->find('(') : std::string::npos;
  if (open == std::string::npos || !signature->ends_with(')')) {
    return invalid("a call of the library must begin with a signature, such as 'upper(STRING)'");
  }
  const std::vector<std::string> parameters =
      split(signature->substr(open + 1, signature->size() - open - 2), ',');
  if (parameters.size() + 1 != values.size()) {
    return invalid(fmt::format("{} is given {} operands", *signature, values.size() - 1));
  }
  std::vector<LibraryCall::Operand> operands;
  for (const std::string& parameter : parameters) {
    const std::vector<std::string> words = split(parameter, ' ');
    const bool is_literal = words.size() == 2 && words[0] == "literal";
    const auto type = words.size() == 1 || is_literal ? parse_type(words.back()) : std::nullopt;
    if (!type) {
      return invalid(fmt::format("'{}' in {} is no type", trim(parameter), *signature));
    }
    operands.push_back({*type});
    if (is_literal) {
      CUVEE_ASSIGN(operands.back().literal,
                   to_typed_value(read_cell(values[operands.size()]), *type));
    }
  }
  CUVEE_ASSIGN(LibraryCall call,
               LibraryCall::bind(signature->substr(0, open), operands, semantics));
  return PreparedCall{std::move(operands), std::move(call)};
}

Result<ModelCell> compute_call(const PreparedCall& prepared, std::span<sqlite3_value*> values) {
  std::vector<Column> columns;
  for (std::size_t index = 0; index < prepared.operands.size(); ++index) {
    if (const auto& [type, literal] = prepared.operands[index]; !literal) {
      Column& column = columns.emplace_back(type);
      for (const ModelCell& cell : read_cells(values[index + 1])) {
        CUVEE_ASSIGN(const Value value, to_typed_value(cell, type));
        column.append(value);
      }
      if (column.size() != columns[0].size()) {
        return invalid("the operands of a call of the library differ in their number of rows");
      }
    }
  }
  CUVEE_ASSIGN(const Column results, prepared.call.compute(std::move(columns)));
  if (results.size() != 1) {
    return invalid("only an aggregate takes the rows of collect()");
  }
  return to_model_cell(results.value(0));
}

void call_library(sqlite3_context* result, std::span<sqlite3_value*> values, Semantics semantics) {
  const auto* prepared = static_cast<const PreparedCall*>(sqlite3_get_auxdata(result, 0));
  std::unique_ptr<PreparedCall> fresh;
  if (prepared == nullptr) {
    Result<PreparedCall> made = prepare_call(values, semantics);
    if (!made) {
      sqlite3_result_error(result, made.error().message.c_str(), -1);
      return;
    }
    fresh = std::make_unique<PreparedCall>(*std::move(made));
    prepared = fresh.get();
  }
  if (const Result<ModelCell> cell = compute_call(*prepared, values)) {
    give_cell(result, *cell);
  } else {
    sqlite3_result_error(result, cell.error().message.c_str(), -1);
  }
  if (fresh) {
    sqlite3_set_auxdata(result, 0, fresh.release(),
                        [](void* kept) { delete static_cast<PreparedCall*>(kept); });
  }
}

}  // namespace

void add_library_functions(sqlite3* database, bool& null_handling) {
  const auto on_server = [](sqlite3_context* result, int count, sqlite3_value** values) {
    call_library(result, {values, values + count},
                 LibraryCall::on_server(*static_cast<const bool*>(sqlite3_user_data(result))));
  };
  const auto in_broker = [](sqlite3_context* result, int count, sqlite3_value** values) {
    call_library(result, {values, values + count}, LibraryCall::in_broker);
  };
  constexpr int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
  sqlite3_create_function(database, "on_server", -1, flags, &null_handling, on_server, nullptr,
                          nullptr);
  sqlite3_create_function(database, "in_broker", -1, flags, nullptr, in_broker, nullptr, nullptr);
}

}  // namespace cuvee::sim::check
