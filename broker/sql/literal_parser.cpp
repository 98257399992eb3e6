#include "broker/sql/productions.h"

#include <charconv>
#include <utility>

#include "broker/base/utf8.h"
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

/// A string goes on if another begins on a later line.
std::string read_string(const Token& first, TokenStream& tokens) {
  std::string text = first.content();
  for (int line = first.position.line;
       tokens.peek().kind == Token::Kind::string && tokens.position().line > line;) {
    line = tokens.position().line;
    text += tokens.take().content();
  }
  return text;
}

/// What follows U&, in which \00e9 is a code point.
Result<Value> read_unicode_string(TokenStream& tokens) {
  const std::string written = read_string(tokens.take(), tokens);
  const std::string escape = tokens.accept("UESCAPE") ? tokens.take().content() : "\\";
  std::string text;
  for (std::string_view rest = written; !rest.empty();) {
    if (escape.size() != 1 || rest[0] != escape[0] || rest.substr(1).starts_with(escape)) {
      text += rest[0];
      rest.remove_prefix(rest.starts_with(escape + escape) && escape.size() == 1 ? 2 : 1);
      continue;
    }
    const bool is_long = rest.substr(1).starts_with('+');
    const std::size_t length = is_long ? 6 : 4;
    const std::string_view digits = rest.substr(is_long ? 2 : 1, length);
    std::uint32_t point = 0;
    const char* end = std::from_chars(digits.begin(), digits.end(), point, 16).ptr;
    if (digits.size() != length || end != digits.end() || point > 0x10FFFF ||
        (point >= 0xD800 && point <= 0xDFFF)) {
      return invalid("A Unicode escape is not a character");
    }
    append_code_point(text, point);
    rest = {end, rest.end()};
  }
  return Value::string(std::move(text));
}

Result<Value> read_literal(TokenStream& tokens, std::string& number_text) {
  const Token& token = tokens.take();
  if (token.kind == Token::Kind::string) {
    return Value::string(read_string(token, tokens));
  }
  if (token.is("N") || token.is("_UTF8")) {
    return Value::string(read_string(tokens.take(), tokens));
  }
  if (token.is("{")) {
    tokens.take();
    Result<Value> time = tokens.zone().parse_value(Type::timestamp, tokens.take().content());
    tokens.take();
    return time;
  }
  if (token.is("U") && tokens.accept("&")) {
    return read_unicode_string(tokens);
  }
  if (token.kind == Token::Kind::number || token.is("-")) {
    number_text = token.is("-") ? "-" + tokens.take().content() : token.content();
    return read_number(number_text);
  }
  if (token.is("X") || token.is("DATE") || token.is("TIMESTAMP")) {
    return tokens.zone().parse_value(token.is("X") ? Type::bytes : Type::timestamp,
                                     tokens.take().content());
  }
  return token.is("NULL") ? Value::null() : Value::boolean(token.is("TRUE"));
}

/// A string with the name of a character set just before its quote: N'text' or _UTF8'text'.
bool at_prefixed_string(const TokenStream& tokens) {
  return tokens.peek(1).kind == Token::Kind::string && tokens.at_any({"N", "_UTF8"}) &&
         tokens.peek().text.end() == tokens.peek(1).text.begin();
}

/// JDBC's {d '2024-01-02'} or {ts '2024-01-02 03:04:05'}.
bool at_escaped_time(const TokenStream& tokens) {
  return tokens.peek().is("{") && (tokens.peek(1).is("D") || tokens.peek(1).is("TS")) &&
         tokens.peek(2).kind == Token::Kind::string && tokens.peek(3).is("}");
}

}  // namespace

bool at_literal(const TokenStream& tokens) {
  const Token::Kind second = tokens.peek(1).kind;
  return tokens.peek().kind == Token::Kind::number || tokens.peek().kind == Token::Kind::string ||
         tokens.at_any({"TRUE", "FALSE", "NULL"}) || at_prefixed_string(tokens) ||
         at_escaped_time(tokens) || (second == Token::Kind::number && tokens.peek().is("-")) ||
         (second == Token::Kind::string && tokens.at_any({"X", "DATE", "TIMESTAMP"})) ||
         (tokens.peek().is("U") && tokens.peek(1).is("&") &&
          tokens.peek(2).kind == Token::Kind::string);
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
