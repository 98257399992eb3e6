#include "broker/sql/productions.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "broker/base/containers.h"
#include "broker/base/text.h"
#include "broker/compute/functions/functions.h"
#include "broker/sql/errors.h"

namespace cuvee {
namespace {

ast::Node text_node(std::string text) { return {.value = Value::string(std::move(text))}; }

QueryStatus parse_next_operand(TokenStream& tokens, ast::Node& call) {
  CUVEE_ASSIGN(ast::Node operand, parse_expression(tokens));
  add_operand(call, std::move(operand));
  return {};
}

/// Gives a type the spelling that Pinot uses in the name of a cast's column.
std::string cast_type_name(std::string_view written) {
  constexpr std::pair<std::string_view, std::string_view> renamed[] = {
      {"BIG_DECIMAL", "DECIMAL"}, {"INT", "INTEGER"},    {"SMALLINT", "INTEGER"},
      {"TINYINT", "INTEGER"},     {"BIGINT", "LONG"},    {"REAL", "FLOAT"},
      {"NUMERIC", "DECIMAL"},     {"VARCHAR", "STRING"}, {"CHAR", "STRING"},
      {"VARBINARY", "BYTES"},     {"BINARY", "BYTES"},   {"CHARACTER", "STRING"},
      {"DEC", "DECIMAL"},         {"DATE", "TIMESTAMP"}};
  for (const auto& [from, to] : renamed) {
    if (equals_ignoring_case(written, from)) {
      return std::string(to);
    }
  }
  return to_upper(written);
}

QueryStatus parse_cast_operands(TokenStream& tokens, ast::Node& call) {
  CUVEE_TRY(parse_next_operand(tokens, call));
  CUVEE_TRY(tokens.expect("AS"));
  CUVEE_ASSIGN(const std::string name, tokens.expect_name("a type"));
  ast::Node type = text_node(cast_type_name(name));
  if (tokens.at_any({"PRECISION", "VARYING"})) {
    tokens.take();
  }
  if (equals_ignoring_case(name, "DATE")) {
    tokens.note_multi_stage(invalid_at("A single-stage query cannot cast to DATE", call.position));
  }
  if (tokens.accept("(")) {
    while (tokens.peek().kind == Token::Kind::number || tokens.peek().is(",")) {
      type.name += tokens.take().text;
    }
    CUVEE_TRY(tokens.expect(")"));
  }
  if (tokens.peek(1).is("SET") && tokens.accept("CHARACTER")) {
    tokens.take();
    CUVEE_TRY(tokens.expect("UTF8"));
  } else if (tokens.accept("WITHOUT")) {
    CUVEE_TRY(tokens.expect("TIME"));
    CUVEE_TRY(tokens.expect("ZONE"));
  }
  if (tokens.peek().is("ARRAY")) {
    tokens.note_multi_stage(not_supported("A single-stage cast to an ARRAY", tokens.position()));
  }
  type.qualifier = tokens.accept("ARRAY") || to_upper(name).ends_with("_ARRAY") ? "ARRAY" : "";
  add_operand(call, std::move(type));
  return {};
}

/// TRIM([BOTH | LEADING | TRAILING] [characters] FROM text), or plain operands.
QueryStatus parse_trim_operands(TokenStream& tokens, ast::Node& call) {
  const bool names_side = tokens.at_any({"BOTH", "LEADING", "TRAILING"}) && !tokens.peek(1).is(")");
  const std::string side = names_side ? to_upper(tokens.take().text) : "BOTH";
  if (tokens.peek().is("FROM")) {
    add_operand(call, text_node(" "));
  } else {
    CUVEE_TRY(parse_operands(tokens, call));
  }
  if (!names_side && !tokens.peek().is("FROM")) {
    if (call.operands.size() == 1) {
      call.operands.insert(call.operands.begin(), {text_node(side), text_node(" ")});
    }
    return {};
  }
  CUVEE_TRY(tokens.expect("FROM"));
  call.operands.insert(call.operands.begin(), text_node(side));
  return parse_next_operand(tokens, call);
}

QueryStatus parse_call_operands(TokenStream& tokens, const Token& name, ast::Node& call) {
  if (name.is("CAST")) {
    return parse_cast_operands(tokens, call);
  }
  if (name.is("TRIM")) {
    return parse_trim_operands(tokens, call);
  }
  const bool takes_unit = name.is("EXTRACT") || name.is("TIMESTAMPADD") || name.is("TIMESTAMPDIFF");
  if (takes_unit && tokens.peek().kind == Token::Kind::word) {
    add_operand(call, text_node(to_upper(tokens.take().text)));
    CUVEE_TRY(tokens.expect(name.is("EXTRACT") ? "FROM" : ","));
  } else if (tokens.peek().is(")")) {
    return {};
  }
  call.distinct = !tokens.accept("ALL") && tokens.accept("DISTINCT");
  CUVEE_TRY(parse_operands(tokens, call));
  for (const std::string_view word : {"FROM", "FOR"}) {
    if (name.is("SUBSTRING") && tokens.accept(word)) {
      CUVEE_TRY(parse_next_operand(tokens, call));
    }
  }
  return {};
}

void parse_null_treatment(TokenStream& tokens, ast::Node& call) {
  if (tokens.at_any({"IGNORE", "RESPECT"}) && tokens.peek(1).is("NULLS")) {
    tokens.note_multi_stage("a window function");
    call.ignores_nulls = tokens.take().is("IGNORE");
    tokens.take();
  }
}

}  // namespace

void add_operand(ast::Node& call, ast::Node operand) {
  call.height = std::max(call.height, operand.height + 1);
  call.operands.push_back(std::move(operand));
}

ast::Node named_call_node(std::string name, ast::Position position) {
  static const auto operators = [] {
    std::map<std::string, Op> by_name{{"casewhen", Op::case_when}};
    for (const OpTraits& row : op_table) {
      by_name.emplace(canonical_function_name(row.spelling), row.op);
    }
    by_name.erase("range");  // RANGE exists on the wire, but not in SQL.
    return by_name;
  }();
  const Op op = find_value(operators, canonical_function_name(name)).value_or(Op::none);
  ast::Node call = call_node(op, position);
  call.name = std::move(name);
  return call;
}

QueryStatus parse_operands(TokenStream& tokens, ast::Node& call) {
  do {
    CUVEE_TRY(parse_next_operand(tokens, call));
  } while (tokens.accept(","));
  return {};
}

QueryResult<ast::Node> parse_call(TokenStream& tokens) {
  const Token& name = tokens.take();
  tokens.take();
  if (canonical_function_name(name.content()) == "hostname" && tokens.accept(")")) {
    return ast::Node{ast::Node::Kind::column, name.position, "$hostName"};
  }
  ast::Node call = named_call_node(name.content(), name.position);
  CUVEE_TRY(parse_call_operands(tokens, name, call));
  if (const std::string function = canonical_function_name(call.name);
      function == "now" || function == "ago") {
    add_operand(call, {.value = Value::int64(tokens.now().time_since_epoch().count())});
  }
  parse_null_treatment(tokens, call);
  CUVEE_TRY(tokens.expect(")"));
  parse_null_treatment(tokens, call);
  if (tokens.peek().is("WITHIN") && tokens.peek(1).is("GROUP")) {
    return not_supported("WITHIN GROUP", tokens.position());
  }
  if (tokens.peek(1).is("(") && tokens.accept("FILTER")) {
    tokens.take();
    CUVEE_TRY(tokens.expect("WHERE"));
    call = call_node(Op::filter, name.position, std::move(call));
    CUVEE_TRY(parse_next_operand(tokens, call));
    CUVEE_TRY(tokens.expect(")"));
  }
  if (tokens.peek().is("OVER")) {
    tokens.note_multi_stage("a window function");
    tokens.take();
    CUVEE_ASSIGN(ast::Window window, parse_window(tokens));
    call.window = std::make_shared<const ast::Window>(std::move(window));
  }
  return call;
}

QueryResult<ast::Node> parse_escaped_call(TokenStream& tokens) {
  // JDBC's other functions are not in Pinot, or mean something else there.
  constexpr std::pair<std::string_view, std::string_view> functions[] = {
      {"ABS", "abs"},         {"ACOS", "acos"},     {"ASIN", "asin"},       {"ATAN", "atan"},
      {"ATAN2", "atan2"},     {"CEILING", "ceil"},  {"CONCAT", "concat"},   {"CONVERT", "CAST"},
      {"COS", "cos"},         {"COT", "cot"},       {"DEGREES", "degrees"}, {"EXP", "exp"},
      {"FLOOR", "floor"},     {"HOUR", "hour"},     {"IFNULL", "coalesce"}, {"LCASE", "lower"},
      {"LOG", "ln"},          {"LOG10", "log10"},   {"MINUTE", "minute"},   {"MOD", "mod"},
      {"MONTH", "month"},     {"POWER", "power"},   {"QUARTER", "quarter"}, {"RADIANS", "radians"},
      {"REPLACE", "replace"}, {"SECOND", "second"}, {"SIGN", "sign"},       {"SIN", "sin"},
      {"SQRT", "sqrt"},       {"TAN", "tan"},       {"UCASE", "upper"},     {"YEAR", "year"}};
  const ast::Position position = tokens.take().position;
  tokens.take();
  tokens.note_multi_stage(invalid_at(
      "Unsupported function: jdbcfn. A single-stage query needs the call without its {fn }",
      position));
  const Token& name = tokens.take();
  const auto* known =
      std::ranges::find_if(functions, [&](const auto& entry) { return name.is(entry.first); });
  if (known == std::end(functions)) {
    return invalid_at(fmt::format("Unsupported function: {{fn {:.60}}}", name.text), position);
  }
  ast::Node call = named_call_node(std::string(known->second), position);
  CUVEE_TRY(tokens.expect("("));
  if (name.is("CONVERT")) {
    CUVEE_TRY(parse_next_operand(tokens, call));
    CUVEE_TRY(tokens.expect(","));
    CUVEE_ASSIGN(const std::string type, tokens.expect_name("a type"));
    add_operand(call,
                text_node(cast_type_name(type.substr(to_upper(type).starts_with("SQL_") ? 4 : 0))));
  } else {
    CUVEE_TRY(parse_operands(tokens, call));
  }
  CUVEE_TRY(tokens.expect(")"));
  CUVEE_TRY(tokens.expect("}"));
  return call;
}

QueryResult<ast::Node> parse_case(TokenStream& tokens) {
  ast::Node call = call_node(Op::case_when, tokens.take().position);
  std::optional<ast::Node> subject;
  if (!tokens.peek().is("WHEN")) {
    CUVEE_ASSIGN(subject, parse_expression(tokens));
  }
  do {
    if (call.operands.size() > 2 * sql_list_items_max) {
      return list_too_long(tokens.position());
    }
    const ast::Position position = tokens.position();
    CUVEE_TRY(tokens.expect("WHEN"));
    if (subject) {
      CUVEE_TRY(tokens.repeat(*subject));
      ast::Node test = call_node(Op::in, position, *subject);
      CUVEE_TRY(parse_operands(tokens, test));
      test.op = test.operands.size() == 2 ? Op::equals : Op::in;
      add_operand(call, std::move(test));
    } else {
      CUVEE_TRY(parse_next_operand(tokens, call));
    }
    CUVEE_TRY(tokens.expect("THEN"));
    CUVEE_TRY(parse_next_operand(tokens, call));
  } while (tokens.peek().is("WHEN"));
  if (tokens.accept("ELSE")) {
    CUVEE_TRY(parse_next_operand(tokens, call));
  } else {
    add_operand(call, {});
  }
  CUVEE_TRY(tokens.expect("END"));
  return call;
}

}  // namespace cuvee
