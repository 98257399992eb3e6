#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "broker/base/containers.h"
#include "broker/base/json.h"
#include "broker/base/text.h"
#include "broker/compute/cast.h"
#include "broker/compute/functions/json_match.h"
#include "broker/compute/functions/row_function.h"
#include "broker/data/json_rewriting.h"

namespace cuvee {
namespace {

/// A number with a fraction is cut to fit an integer.
Cell json_as_value(std::string_view json, Type type) {
  if (const Result<Decimal> number = Decimal::parse(json); number && is_whole_type(type)) {
    const std::int64_t whole = number->to_int64();
    return Value::integer(type, type == Type::int32 ? static_cast<std::int32_t>(whole) : whole);
  }
  return parse_value(type, json_as_text(json));
}

/// The type in which Pinot's servers hold a JSON scalar.
Type type_of_json(std::string_view json) {
  if (const Result<Value> whole = parse_value(Type::int64, json)) {
    return std::in_range<std::int32_t>(whole->as_integer()) ? Type::int32 : Type::int64;
  }
  return json.starts_with('"') ? Type::string : Type::float64;
}

Cell json_as_array(std::span<const JsonLocation> places, Type type) {
  std::vector<Value> elements;
  for (const JsonLocation& place : places) {
    if (type_of_json(place.json) != element_type(type)) {
      return invalid(fmt::format("Pinot does not convert the element {:.40} to {}", place.json,
                                 to_string(element_type(type))));
    }
    CUVEE_ASSIGN(elements.emplace_back(), json_as_value(place.json, element_type(type)));
  }
  return Value::array(type, std::move(elements));
}

/// The value at `path`, or a null if the document has nothing there. A path with a wildcard gives a
/// list.
Cell extract_from_json(std::string_view document, const JsonPath& path, Type type) {
  const std::vector<JsonLocation> found = find_in_json(document, path);
  const bool is_list = std::ranges::any_of(path, &JsonStep::is_wildcard);
  if (is_array(type)) {
    if (is_list || found.empty() || found.back().json == "null") {
      return json_as_array(is_list ? std::span(found) : std::span<const JsonLocation>(), type);
    }
    if (!found.back().json.starts_with('[')) {
      return invalid("the value at the path is not an array");
    }
    return json_as_array(json_children(found.back()), type);
  }
  if (!is_list || document == "null") {
    return found.empty() || found.back().json == "null" ? Value()
                                                        : json_as_value(found.back().json, type);
  }
  const auto elements = transformed(found, &JsonLocation::json);
  return json_as_value(fmt::format("[{}]", fmt::join(elements, ",")), type);
}

/// Leaves the document as the only operand. BYTES are read as the text that they hold.
Evaluator over_documents(Call call, Type type, std::function<Cell(const Row&)> compute) {
  const Evaluator document = call.operands[0];
  call.operands = {document.type() == Type::bytes ? document : cast_to(document, Type::string)};
  return map_rows(std::move(call), type, std::move(compute));
}

/// With no default, a document that lacks the path is an error.
QueryResult<Evaluator> bind_extraction(Call call, Type type) {
  CUVEE_ASSIGN(const JsonPath path, parsed_operand(call, 1, parse_json_path));
  std::optional<Value> fallback;
  if (call.operands.size() > 3) {
    CUVEE_ASSIGN(fallback, literal_operand(call, 3, element_type(type)));
  }
  return over_documents(std::move(call), type, [=](const Row& in) -> Cell {
    CUVEE_ASSIGN(const Value value, extract_from_json(in.text(0), path, type));
    if (value.is_null() && !fallback) {
      return invalid("a document has nothing at the path, and no default was given");
    }
    return value.is_null() ? *fallback : value;
  });
}

QueryResult<Evaluator> bind_json_scalar(Call call) {
  CUVEE_ASSIGN(const std::string name, literal_text(call, 2));
  const std::optional<Type> type = parse_type(name);
  if (!type || element_type(*type) > Type::string) {
    return validation_error(
        fmt::format("Function {} does not take the type '{}'", call.name, name));
  }
  if (type != Type::boolean || !call.semantics.is_server()) {
    return bind_extraction(std::move(call), *type);
  }
  if (call.operands.size() > 3) {
    return execution_error(fmt::format(
        "Pinot's servers cannot compute function {} with a default for a BOOLEAN", call.name));
  }
  // Pinot's servers read a BOOLEAN as an INT, and so fail on true and false.
  CUVEE_ASSIGN(Evaluator number, bind_extraction(std::move(call), Type::int32));
  return cast_to(std::move(number), Type::boolean);
}

/// What the jsonPath functions find: a null if there is nothing there, or nothing of that type.
Value value_at_path(std::string_view document, const JsonPath& path, Type type) {
  const std::vector<JsonLocation> found = find_in_json(document, path);
  const bool is_list = std::ranges::any_of(path, &JsonStep::is_wildcard);
  const std::string_view json = is_list || found.empty() ? "" : found.back().json;
  if (json.starts_with('"')) {
    const std::string text = json_as_text(json);
    const Cell parsed = parse_value(type, type == Type::float64 ? trim(text) : text);
    return parsed ? *parsed : Value();
  }
  const Cell value = extract_from_json(document, path, type);
  if (!value || value->is_null()) {
    return {};
  }
  return type == Type::string && check_json(value->as_text())
             ? Value::string(rewrite_json(value->as_text(), JsonFractions::doubles))
             : *value;
}

/// If the call has a default, a null document also gives the default.
template <Type Wanted>
QueryResult<Evaluator> bind_json_path(Call call) {
  CUVEE_TRY(refuse_on_server(call, "jsonExtractScalar"));
  CUVEE_ASSIGN(const JsonPath path, parsed_operand(call, 1, parse_json_path));
  Value fallback =
      Wanted == Type::int64 ? Value::int64(std::numeric_limits<std::int64_t>::min()) : Value();
  const bool has_default = call.operands.size() > 2;
  if (has_default) {
    CUVEE_ASSIGN(fallback, literal_operand(call, 2, Wanted));
  }
  const Semantics semantics = call.semantics;
  Evaluator found = over_documents(std::move(call), Wanted, [=](const Row& in) -> Cell {
    const Value value = value_at_path(in.text(0), path, Wanted);
    return value.is_null() ? fallback : value;
  });
  return has_default ? bind_function("coalesce", {std::move(found), Evaluator::constant(fallback)},
                                     semantics)
                     : std::move(found);
}

QueryResult<Evaluator> bind_json_keys(Call call) {
  CUVEE_ASSIGN(const JsonPath path, parsed_operand(call, 1, parse_json_path));
  return over_documents(std::move(call), Type::string_array, [path](const Row& in) -> Cell {
    if (in.text(0) == "null") {
      return invalid("a document is null");
    }
    std::vector<Value> keys;
    for (const JsonLocation& place : find_in_json(in.text(0), path)) {
      std::string text = "$";
      for (const JsonStep& step : place.path) {
        text += step.key ? "['" + *step.key + "']" : fmt::format("[{}]", step.index.value_or(0));
      }
      keys.push_back(Value::string(std::move(text)));
    }
    return Value::array(Type::string_array, std::move(keys));
  });
}

/// A row's nested object arrives as its JSON text.
QueryResult<Evaluator> bind_json_format(Call call) {
  CUVEE_TRY(refuse_on_server(call, "the column itself"));
  CUVEE_TRY(convert_operands(call, "s"));
  return map_rows(std::move(call), Type::string, [](const Row& in) -> Cell {
    return Value::string(check_json(in.text(0)) ? rewrite_json(in.text(0), JsonFractions::doubles)
                                                : dump_json(in.text(0)));
  });
}

QueryResult<Evaluator> bind_json_match(Call call) {
  CUVEE_ASSIGN(const JsonCondition test, parsed_operand(call, 1, JsonCondition::parse));
  if (call.semantics.null_handling) {
    // The index holds a null row as the document null.
    const Evaluator document = cast_to(call.operands[0], Type::string);
    CUVEE_ASSIGN(call.operands[0],
                 bind_function("coalesce", {document, Evaluator::constant(Value::string("null"))},
                               call.semantics));
  }
  return over_documents(std::move(call), Type::boolean, [test](const Row& in) -> Cell {
    CUVEE_ASSIGN(const bool matches, test.matches(in.text(0)));
    return Value::boolean(matches);
  });
}

}  // namespace

std::span<const Function> json_functions() {
  constexpr std::string_view in_ingestion =
      "(json, 'path'[, default]) For ingestion: servers refuse it.";
  static constexpr Function functions[] = {
      {"jsonExtractScalar", 3, 4, bind_json_scalar, false,
       "(json, 'path', 'type'[, default]) A path has keys, indexes and wildcards."},
      {"jsonExtractKey", 2, 2, bind_json_keys, false, "(json, 'path') The paths that match."},
      {"json_match", 2, 2, bind_json_match, false,
       "(json, 'condition') Comparisons, IN, BETWEEN and IS NULL, with AND and OR."},
      {"jsonFormat", 1, 1, bind_json_format, false, "(x) For ingestion: servers refuse it."},
      {"jsonPathString", 2, 3, bind_json_path<Type::string>, false, in_ingestion},
      {"jsonPathLong", 2, 3, bind_json_path<Type::int64>, false, in_ingestion},
      {"jsonPathDouble", 2, 3, bind_json_path<Type::float64>, false, in_ingestion},
      by_row(
          "isJson", "s>b", "(text)",
          [](const Row& in) -> Cell { return Value::boolean(check_json(in.text(0)).has_value()); }),
  };
  return functions;
}

}  // namespace cuvee
