#include "broker/sql/productions.h"

#include <fmt/format.h>

#include "broker/sql/errors.h"

namespace cuvee {
namespace {

/// Words that can name a column, and yet begin the next clause here.
bool at_unreserved_clause(const TokenStream& tokens) {
  const Token& second = tokens.peek(1);
  return at_option_clause(tokens) || (tokens.peek().is("MATCH_CONDITION") && second.is("(")) ||
         (tokens.peek().is("WINDOW") && tokens.peek(2).is("AS") && second.is_name()) ||
         (tokens.peek().is("QUALIFY") && (second.is_name() || second.is("("))) ||
         (tokens.peek().is("MINUS") &&
          (second.is("SELECT") || second.is("ALL") || second.is("DISTINCT") || second.is("(")));
}

QueryResult<std::string> parse_column_name(TokenStream& tokens) {
  return tokens.expect_name("the name of a column");
}

QueryResult<ast::OrderItem> parse_order_item(TokenStream& tokens) {
  CUVEE_ASSIGN(ast::Node expression, parse_expression(tokens));
  ast::OrderItem item{std::move(expression), !tokens.accept("ASC") && tokens.accept("DESC")};
  if (tokens.accept("NULLS")) {
    if (!tokens.at_any({"FIRST", "LAST"})) {
      return tokens.unexpected("FIRST or LAST");
    }
    item.nulls_last = tokens.take().is("LAST");
  }
  return item;
}

/// `open_side` is the word that may follow UNBOUNDED.
QueryResult<std::optional<std::int64_t>> parse_frame_bound(TokenStream& tokens,
                                                           std::string_view open_side) {
  if (tokens.accept("UNBOUNDED")) {
    CUVEE_TRY(tokens.expect(open_side));
    return std::nullopt;
  }
  if (tokens.accept("CURRENT")) {
    CUVEE_TRY(tokens.expect("ROW"));
    return 0;
  }
  CUVEE_ASSIGN(const std::int64_t distance, parse_row_count(tokens));
  if (!tokens.at_any({"PRECEDING", "FOLLOWING"})) {
    return tokens.unexpected("PRECEDING or FOLLOWING");
  }
  return tokens.take().is("PRECEDING") ? -distance : distance;
}

QueryResult<ast::Frame> parse_frame(TokenStream& tokens) {
  const ast::Position position = tokens.position();
  ast::Frame frame{.counts_rows = tokens.take().is("ROWS")};
  const bool has_end = tokens.accept("BETWEEN");
  CUVEE_ASSIGN(frame.start, parse_frame_bound(tokens, "PRECEDING"));
  if (has_end) {
    CUVEE_TRY(tokens.expect("AND"));
    CUVEE_ASSIGN(frame.end, parse_frame_bound(tokens, "FOLLOWING"));
  }
  if (frame.start && frame.end && *frame.start > *frame.end) {
    return invalid_at("A window's frame ends before it starts", position);
  }
  if (tokens.peek().is("EXCLUDE")) {
    return not_supported("EXCLUDE in a window's frame", tokens.position());
  }
  return frame;
}

}  // namespace

QueryError list_too_long(ast::Position position) {
  return syntax_error(fmt::format("A list passes the limit of {} items", sql_list_items_max),
                      position);
}

QueryResult<std::optional<std::string>> parse_alias(TokenStream& tokens) {
  if (tokens.accept("AS")) {
    if (tokens.at_any(
            {"ALL", "AND", "AS", "BETWEEN", "ELSE", "FALSE", "IS", "LIKE", "NOT", "OR", "TRUE"})) {
      return tokens.take().content();
    }
  } else if (!tokens.peek().is_name() || at_unreserved_clause(tokens)) {
    return std::nullopt;
  }
  CUVEE_ASSIGN(std::string alias, tokens.expect_name("an alias"));
  return alias;
}

QueryResult<std::vector<std::string>> parse_column_names(TokenStream& tokens) {
  CUVEE_TRY(tokens.expect("("));
  CUVEE_ASSIGN(std::vector<std::string> names, parse_list(tokens, parse_column_name));
  CUVEE_TRY(tokens.expect(")"));
  return names;
}

QueryResult<std::vector<ast::OrderItem>> parse_order_by(TokenStream& tokens) {
  if (!tokens.accept("ORDER")) {
    return std::vector<ast::OrderItem>();
  }
  CUVEE_TRY(tokens.expect("BY"));
  return parse_list(tokens, parse_order_item);
}

QueryResult<std::int64_t> parse_row_count(TokenStream& tokens) {
  const Result<Value> count = parse_value(Type::int64, tokens.peek().text);
  if (tokens.peek().kind != Token::Kind::number || !count) {
    return tokens.unexpected("a number of rows");
  }
  tokens.take();
  return count->as_integer();
}

QueryResult<ast::Window> parse_window(TokenStream& tokens) {
  ast::Window window;
  const bool has_brackets = tokens.accept("(");
  if (!has_brackets ||
      (tokens.peek().is_name() && !tokens.at_any({"PARTITION", "ROWS", "RANGE", "GROUPS"}))) {
    CUVEE_ASSIGN(window.base, tokens.expect_name("a window"));
  }
  if (!has_brackets) {
    return window;
  }
  if (tokens.accept("PARTITION")) {
    CUVEE_TRY(tokens.expect("BY"));
    CUVEE_ASSIGN(window.partition_by, parse_list(tokens, parse_expression));
  }
  CUVEE_ASSIGN(window.order_by, parse_order_by(tokens));
  if (tokens.at_any({"ROWS", "RANGE"})) {
    CUVEE_ASSIGN(window.frame, parse_frame(tokens));
  }
  CUVEE_TRY(tokens.expect(")"));
  return window;
}

}  // namespace cuvee
