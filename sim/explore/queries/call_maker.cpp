#include "sim/explore/queries/call_maker.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "broker/data/json_cell.h"
#include "sim/check/model/library_call.h"

namespace cuvee::sim {
namespace {

using check::LibraryCall;

constexpr int tries_for_a_call = 8;
constexpr std::size_t varying_operands_max = 2;
/// As milliseconds, numbers up to this one are times of the years 1843 to 2096.
constexpr double operand_max = 4e12;

/// Values for each letter of a signature. A call that is computed by row must bear all of those of
/// its operand's type, since a pool may hold only examples of its column's values.
const std::vector<Value>& examples_of(char letter) {
  const auto text = Value::string;
  static const std::map<char, std::vector<Value>> examples = {
      {'b', {Value::boolean(true), Value::boolean(false)}},
      {'i', {Value::int32(0), Value::int32(2), Value::int32(-1), Value::int32(3)}},
      {'l', {Value::int32(0), Value::int32(-7), Value::int64(1'728'003'600'500)}},
      {'d', {Value::int32(2), Value::int32(0), Value::float64(0.5), Value::float64(-2.25)}},
      {'s',
       {text(""), text("Rosé 🍷"), text("2024-02-29"), text("2024-02-29"), text("00ff"),
        text("00ff")}},
      {'y', {Value::bytes("ab"), Value::bytes(std::string("\0\xff", 2))}},
      {'j', {text(R"({"a":1,"b":[2,3]})"), text(R"({"a":"x","b":[4],"c":{"d":2.5}})"), text("{}")}},
      {'a',
       {Value::array(Type::int32_array, {Value::int32(3), Value::int32(1), Value::int32(3)}),
        Value::array(Type::string_array, {text("red"), text("dry")})}}};
  const auto found = examples.find(letter);
  return found != examples.end() ? found->second : examples.at('l');
}

std::vector<Value> awkward_values(Type type) {
  const auto most = static_cast<std::int64_t>(operand_max);
  switch (type) {
    case Type::int32:
      return {Value::int32(0), Value::int32(INT32_MIN), Value::int32(INT32_MAX)};
    case Type::int64:
    case Type::timestamp:
      return {Value::integer(type, 0), Value::integer(type, -most), Value::integer(type, most)};
    case Type::float32:
    case Type::float64:
      return {Value::real(type, 0), Value::real(type, -0x1p41), Value::real(type, 0x1p41)};
    case Type::decimal:
      return {Value::decimal(*Decimal::parse("0")), Value::decimal(*Decimal::parse("-0.0001"))};
    case Type::string:
    case Type::json:
      return {Value::text(type, ""), Value::text(type, "é?🍷"), Value::text(type, "null"),
              Value::text(type, R"({"a":"x","b":[{}],"c":{"d":[]}})")};
    case Type::bytes:
      return {Value::bytes(""), Value::bytes(std::string("\0\xff", 2))};
    case Type::string_array:
      return {Value::array(type, {Value::string("x")})};
    default:
      return {};
  }
}

bool is_too_large(const Value& value) {
  return !value.is_null() && (is_numeric(value.type()) || value.type() == Type::timestamp) &&
         !(std::abs(value.to_double()) <= operand_max);
}

/// The letter of a parameter whose entry has no signature.
char letter_by_name(const std::string& name) {
  static const std::map<std::string, char> letters = {
      {"text", 's'},      {"json", 'j'}, {"array", 'a'},  {"bytes", 'y'},
      {"condition", 'b'}, {"time", 'l'}, {"millis", 'l'}, {"count", 'l'}};
  const auto found = letters.find(name);
  return found != letters.end() ? found->second : '\0';
}

bool suits_letter(char letter, Type type) {
  switch (letter) {
    case 'b':
      return type == Type::boolean;
    case 'i':
      return false;  // An INT parameter is a size or a position, which a column would overdo.
    case 'l':
    case 't':
      return is_whole_type(type) || type == Type::timestamp;
    case 'd':
      return is_numeric(type);
    case 's':
      return type == Type::string;
    case 'j':
      return type == Type::json;
    case 'y':
      return type == Type::bytes;
    case 'S':
      return type == Type::string_array;
    case 'a':
      return is_array(type);
    default:
      return is_whole_type(type) || type == Type::string;
  }
}

Term spell_literal(const Value& value) {
  if (!is_array(value.type())) {
    return literal_of(value);
  }
  std::vector<std::string> elements;
  for (const Value& element : value.elements()) {
    elements.push_back(literal_of(element).sql);
  }
  return {Term::Sort::other, fmt::format("ARRAY[{}]", fmt::join(elements, ", ")),
          spell_text(to_json_text(value))};
}

}  // namespace

CallMaker::CallMaker(std::vector<TypedTerm> inputs, std::function<Term()> condition, SqlMode mode,
                     bool reads_groups, Dice& dice)
    : inputs_(std::move(inputs)),
      condition_(std::move(condition)),
      mode_(mode),
      reads_groups_(reads_groups),
      dice_(dice) {}

const Signature& CallMaker::draw_signature(std::span<const Signature> all) {
  static constexpr std::string_view changed_by_release[] = {
      "regexpExtract", "regexp_like",     "roundDecimal", "between",       "negate",
      "sha224",        "dateTimeConvert", "sumLong",      "minLong",       "maxLong",
      "minString",     "maxString",       "sum",          "distinctCount", "arrayAgg"};
  std::vector<const Signature*> favoured;
  if (mode_.has_older_servers && dice_.percent(50)) {
    for (const Signature& signature : all) {
      if (std::ranges::count(changed_by_release, signature.names[0]) > 0) {
        favoured.push_back(&signature);
      }
    }
  }
  return favoured.empty() ? dice_.pick(all) : *dice_.pick(favoured);
}

std::optional<CallMaker::Call> CallMaker::function() {
  std::optional<Call> call = call_of(draw_signature(function_signatures()), 1);
  if (call && call->pool.field.type == Type::timestamp && call->pool.has(is_too_large)) {
    return std::nullopt;
  }
  return call;
}

std::optional<CallMaker::Call> CallMaker::call_of(const Signature& signature, int depth) {
  for (int tries = 0; tries < tries_for_a_call; ++tries) {
    std::vector<Call> operands;
    std::string spelling = dice_.pick(signature.names) + "(";
    for (const Parameter* parameter : draw_parameters(signature)) {
      // Later tries are simpler, and end with literals alone.
      const auto varying = std::ranges::count(operands, false, &Call::is_constant);
      const bool may_vary = std::cmp_less(varying, varying_operands_max) && tries < 6;
      Call operand = operand_for(*parameter, operands, may_vary ? (tries < 3 ? depth : 0) : -1);
      if (parameter->name == "field" ||
          (parameter->name == "unit" && spelling.starts_with("timestamp"))) {
        operand.term.sql = operand.pool.values[0].as_text();  // SQL has these as keywords.
      }
      spelling +=
          fmt::format("{}{{{}}}", operands.empty() ? "" : parameter->before, operands.size());
      operands.push_back(std::move(operand));
    }
    if (std::optional<Call> call =
            make_call(signature.names[0], spelling + ")", std::move(operands))) {
      return call;
    }
  }
  return std::nullopt;
}

std::vector<const Parameter*> CallMaker::draw_parameters(const Signature& signature) {
  const int most = static_cast<int>(signature.parameters.size());
  std::vector<const Parameter*> parameters(
      dice_.between(static_cast<int>(signature.required), most));
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    parameters[index] = &signature.parameters[index];
  }
  if (signature.repeats_last && !parameters.empty() && dice_.percent(50)) {
    parameters.push_back(parameters.back());
  }
  return parameters;
}

/// With a `depth` of 0 the operand is no call, and with -1 it is a literal.
CallMaker::Call CallMaker::operand_for(const Parameter& parameter, std::span<const Call> earlier,
                                       int depth) {
  if (parameter.letter == 'e' || (parameter.name == "literal" && !earlier.empty())) {
    const Value& sibling = dice_.pick(earlier[0].pool.values);
    const bool has_elements = is_array(sibling.type()) && !is_empty_list(sibling);
    if (has_elements || !is_array(sibling.type())) {
      return among({has_elements ? dice_.pick(sibling.elements()) : sibling}, 0);
    }
  }
  if (!parameter.literals.empty()) {
    const bool is_fixed = depth < 0 || parameter.must_be_literal() || parameter.name == "unit" ||
                          parameter.name == "field";
    return among(parameter.literals, is_fixed ? 0 : 15);
  }
  const char letter = parameter.letter != 0 ? parameter.letter : letter_by_name(parameter.name);
  const bool is_first = std::ranges::all_of(earlier, &Call::is_constant);
  std::optional<Call> operand;
  if (depth > 0 && dice_.percent(letter == 'y' ? 60 : 15)) {
    operand = nested_call(letter, depth - 1);
  }
  if (!operand && depth >= 0 && dice_.percent(is_first ? 85 : 40)) {
    operand = input([letter](Type type) { return suits_letter(letter, type); });
  }
  if (operand && !operand->pool.has(is_too_large)) {
    return widened(*std::move(operand));
  }
  const bool is_list = letter == 'a' || letter == 'S';
  return among(examples_of(is_list ? 'a' : letter), depth < 0 || is_list || !is_first ? 0 : 90);
}

std::optional<CallMaker::Call> CallMaker::input(const TypeTest& suits) {
  std::vector<const TypedTerm*> suited;
  for (const TypedTerm& candidate : inputs_) {
    if (suits(candidate.pool.field.type)) {
      suited.push_back(&candidate);
    }
  }
  if (suited.empty()) {
    return std::nullopt;
  }
  const auto& [term, pool] = *dice_.pick(suited);
  Call chosen{{term, {.field = pool.field, .is_computed = pool.is_computed}}};
  std::vector<Value>& values = chosen.pool.values;
  for (const Value& value : pool.values) {
    Value stored = pool.as_stored(value);
    // A merged pool may hold values of a narrower type.
    const bool is_wanted =
        values.size() < 4 || (is_too_large(stored) && !chosen.pool.has(is_too_large));
    if (is_wanted && storage_of(stored.type()) == storage_of(pool.field.type)) {
      values.push_back(std::move(stored));
    }
  }
  std::ranges::move(awkward_values(pool.field.type), std::back_inserter(values));
  chosen.is_modest = pool.holds_modest_numbers();
  return values.empty() ? std::nullopt : std::optional(std::move(chosen));
}

std::optional<CallMaker::Call> CallMaker::nested_call(char letter, int depth) {
  std::vector<const Signature*> suited;
  for (const Signature& signature : function_signatures()) {
    if (signature.result == letter || (letter == 'a' && signature.result == 'S')) {
      suited.push_back(&signature);
    }
  }
  // A real may be NaN, which SQLite would pass on as a null.
  std::optional<Call> call = suited.empty() || letter == 'd' || letter == 0
                                 ? std::nullopt
                                 : call_of(*dice_.pick(suited), depth);
  return call && !call->pool.has(is_empty_list) ? call : std::nullopt;
}

CallMaker::Call CallMaker::among(const std::vector<Value>& literals, unsigned varying_percent) {
  const Value first = dice_.pick(literals);
  const Value second = dice_.pick(literals);
  const Field field{.type = first.type()};
  if (first.type() != second.type() || !dice_.percent(varying_percent)) {
    return {{spell_literal(first), {field, {first}}}, true};
  }
  return {{alike(Sort::other, "CASE WHEN {0} THEN {1} ELSE {2} END",
                 {condition_(), literal_of(first), literal_of(second)}),
           {field, {first, second}}}};
}

bool CallMaker::is_on_server(std::span<const Call> operands) const {
  return !mode_.multi_stage && !reads_groups_ && !std::ranges::all_of(operands, &Call::is_constant);
}

std::optional<ColumnPool> CallMaker::try_call(const std::string& name,
                                              std::span<const Call> operands) const {
  std::vector<LibraryCall::Operand> described;
  std::size_t rows = 1;
  for (const Call& operand : operands) {
    const std::vector<Value>& values = operand.pool.values;
    described.push_back({operand.pool.field.type});
    if (operand.is_constant) {
      described.back().literal = values[0];
    }
    rows *= values.size();
  }
  const Result<LibraryCall> call =
      LibraryCall::bind(name, described,
                        is_on_server(operands) ? LibraryCall::on_server(mode_.null_handling)
                                               : LibraryCall::in_broker);
  if (!call) {
    return std::nullopt;
  }
  std::vector<Column> columns;
  std::size_t period = 1;
  for (const Call& operand : operands) {
    if (const std::vector<Value>& values = operand.pool.values; !operand.is_constant) {
      Column& column = columns.emplace_back(operand.pool.field.type);
      for (std::size_t row = 0; row < rows; ++row) {
        column.append(values[row / period % values.size()]);
      }
      period *= values.size();
    }
  }
  const Result<Column> results = call->compute(std::move(columns));
  if (!results) {
    return std::nullopt;
  }
  ColumnPool pool{.field = {.type = results->type()}, .is_computed = true};
  for (std::size_t row = 0; row < results->size(); ++row) {
    if (Value value = results->value(row); std::ranges::count(pool.values, value) == 0) {
      pool.values.push_back(std::move(value));
    }
  }
  return pool;
}

std::string CallMaker::model_of(const std::string& name, std::span<const Call> operands,
                                const std::string& columns) const {
  std::vector<std::string> types;
  std::string passed;
  for (const Call& operand : operands) {
    const std::string place = fmt::format("{{{}}}", types.size());
    passed += ", " + (operand.is_constant ? place : absl::StrReplaceAll(columns, {{"?", place}}));
    types.push_back(fmt::format("{}{}", operand.is_constant ? "literal " : "",
                                to_string(operand.pool.field.type)));
  }
  return fmt::format("{}('{}({})'{})", is_on_server(operands) ? "on_server" : "in_broker", name,
                     fmt::join(types, ", "), passed);
}

std::optional<CallMaker::Call> CallMaker::make_call(const std::string& name,
                                                    const std::string& spelling,
                                                    std::vector<Call> operands) const {
  std::optional<ColumnPool> results = try_call(name, operands);
  const bool is_constant = std::ranges::all_of(operands, &Call::is_constant);
  // Only the multi-stage dialect has a place for a null literal, or for a null that a function
  // makes of values.
  if (!results || (results->has([](const Value& value) { return value.is_null(); }) &&
                   (is_constant || !mode_.multi_stage))) {
    return std::nullopt;
  }
  const Type type = results->field.type;
  Call call{{{Sort::other, spelling, model_of(name, operands, "?")}, *std::move(results)},
            is_constant};
  call.is_comparable =
      (storage_of(type) != Storage::real && type != Type::decimal &&
       TermMaker::can_query(call.pool) && (type == Type::bytes || !call.pool.has(is_broken_text)));
  for (Call& operand : operands) {
    call.term.operands.push_back(std::move(operand.term));
  }
  if (type == Type::int64 && mode_.multi_stage) {
    // The dialect takes some LONGs for TIMESTAMPs.
    call.term = {Sort::other, "CAST({0} AS BIGINT)", "{0}", {std::move(call.term)}};
  }
  return widened(std::move(call));
}

CallMaker::Call CallMaker::widened(Call call) const {
  if (mode_.multi_stage && call.pool.field.type == Type::int32) {
    call.term = {Sort::other, "CAST({0} AS BIGINT)", "{0}", {std::move(call.term)}};
    call.pool.field.type = Type::int64;
    for (Value& value : call.pool.values) {
      value = value.is_null() ? Value::null(Type::int64) : Value::int64(value.as_integer());
    }
  }
  return call;
}

}  // namespace cuvee::sim
