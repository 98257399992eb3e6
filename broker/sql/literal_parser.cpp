#include "broker/sql/literal_parser.h"

#include <charconv>
#include <utility>

#include "broker/sql/errors.h"

namespace cuvee {
namespace {

Result<Value> read_number(const std::string& text) {
  if (text.find_first_of(".eE") != std::string::npos) {
    return parse_value(Type::float64, text);
  }
  std::int64_t whole = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), whole).ec != std::errc()) {
    return parse_value(Type::decimal, text);
  }
  return Value::integer(std::in_range<std::int32_t>(whole) ? Type::int32 : Type::int64, whole);
}

Result<Value> read_literal(TokenStream& tokens, std::string& number_text) {
  const Token& token = tokens.take();
  if (token.kind == Token::Kind::string) {
    return Value::string(token.content());
  }
  if (token.kind == Token::Kind::number || token.is("-")) {
    number_text = token.is("-") ? "-" + tokens.take().content() : token.content();
    return read_number(number_text);
  }
  if (token.is("X") || token.is("TIMESTAMP")) {
    return parse_value(token.is("X") ? Type::bytes : Type::timestamp, tokens.take().content());
  }
  return token.is("NULL") ? Value::null() : Value::boolean(token.is("TRUE"));
}

}  // namespace

bool at_literal(const TokenStream& tokens) {
  const Token::Kind second = tokens.peek(1).kind;
  return tokens.peek().kind == Token::Kind::number || tokens.peek().kind == Token::Kind::string ||
         tokens.at_any({"TRUE", "FALSE", "NULL"}) ||
         (second == Token::Kind::number && tokens.peek().is("-")) ||
         (second == Token::Kind::string && tokens.at_any({"X", "TIMESTAMP"}));
}

QueryResult<ast::Node> parse_literal(TokenStream& tokens) {
  ast::Node node{.kind = ast::Node::Kind::literal, .position = tokens.position()};
  Result<Value> value = read_literal(tokens, node.name);
  if (!value) {
    return syntax_error(value.error().message, node.position);
  }
  node.value = *std::move(value);
  return node;
}

}  // namespace cuvee
