#include "broker/sql/query_parser.h"

#include <fmt/format.h>

#include "broker/protocol/text.h"
#include "broker/sql/errors.h"
#include "broker/sql/expression_parser.h"
#include "broker/sql/parser.h"

namespace cuvee {
namespace {

template <class Item>
QueryResult<std::vector<Item>> parse_list(TokenStream& tokens,
                                          QueryResult<Item> (*parse_item)(TokenStream&)) {
  std::vector<Item> items;
  do {
    if (items.size() == sql_list_items_max) {
      return syntax_error(fmt::format("A list passes the limit of {} items", sql_list_items_max),
                          tokens.position());
    }
    CUVEE_ASSIGN(Item item, parse_item(tokens));
    items.push_back(std::move(item));
  } while (tokens.accept(","));
  return items;
}

QueryResult<std::optional<std::string>> parse_alias(TokenStream& tokens) {
  if (!tokens.accept("AS") && (!tokens.peek().is_name() || at_option_clause(tokens))) {
    return std::nullopt;
  }
  CUVEE_ASSIGN(std::string alias, tokens.expect_name("an alias"));
  return alias;
}

QueryResult<ast::SelectItem> parse_select_item(TokenStream& tokens) {
  CUVEE_ASSIGN(ast::Node expression, parse_expression(tokens));
  ast::SelectItem item{std::move(expression)};
  if (item.expression.kind != ast::Node::Kind::star) {
    CUVEE_ASSIGN(item.alias, parse_alias(tokens));
  }
  return item;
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

QueryResult<ast::Source> parse_source(TokenStream& tokens) {
  ast::Source source{tokens.position()};
  if (tokens.peek().is("(")) {
    return needs_multi_stage("a subquery", source.position);
  }
  CUVEE_ASSIGN(source.table, tokens.expect_dotted_name("a table name"));
  if (tokens.peek().is("(")) {
    return not_supported(fmt::format("The table function {}", source.table), source.position);
  }
  CUVEE_ASSIGN(source.alias, parse_alias(tokens));
  if (tokens.at_any({",", "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL", "ASOF"})) {
    return not_supported("JOIN", tokens.position());
  }
  return source;
}

QueryResult<ast::Select> parse_select(TokenStream& tokens) {
  if (tokens.at_any({"WITH", "VALUES"})) {
    return needs_multi_stage(to_upper(tokens.peek().text), tokens.position());
  }
  CUVEE_TRY(tokens.expect("SELECT"));
  ast::Select select{.distinct = !tokens.accept("ALL") && tokens.accept("DISTINCT")};
  CUVEE_ASSIGN(select.items, parse_list(tokens, parse_select_item));
  if (tokens.accept("FROM")) {
    CUVEE_ASSIGN(select.from, parse_source(tokens));
  }
  if (tokens.accept("WHERE")) {
    CUVEE_ASSIGN(select.where, parse_expression(tokens));
  }
  if (tokens.accept("GROUP")) {
    CUVEE_TRY(tokens.expect("BY"));
    CUVEE_ASSIGN(select.group_by, parse_list(tokens, parse_expression));
  }
  if (tokens.accept("HAVING")) {
    CUVEE_ASSIGN(select.having, parse_expression(tokens));
  }
  return select;
}

QueryResult<std::int64_t> parse_row_count(TokenStream& tokens) {
  const Result<Value> count = parse_value(Type::int64, tokens.peek().text);
  if (tokens.peek().kind != Token::Kind::number || !count) {
    return tokens.unexpected("a number of rows");
  }
  tokens.take();
  return count->as_integer();
}

void skip_rows_word(TokenStream& tokens) {
  if (tokens.at_any({"ROW", "ROWS"})) {
    tokens.take();
  }
}

/// LIMIT n [OFFSET m], LIMIT m, n, or [OFFSET m] followed by LIMIT n or FETCH NEXT n ROWS ONLY.
QueryStatus parse_paging(TokenStream& tokens, ast::Query& query) {
  bool has_offset = false;
  while (true) {
    if (!has_offset && tokens.accept("OFFSET")) {
      has_offset = true;
      CUVEE_ASSIGN(query.offset, parse_row_count(tokens));
      skip_rows_word(tokens);
    } else if (!query.limit && tokens.accept("LIMIT")) {
      if (!has_offset && tokens.peek(1).is(",")) {
        has_offset = true;
        CUVEE_ASSIGN(query.offset, parse_row_count(tokens));
        tokens.take();
      }
      CUVEE_ASSIGN(query.limit, parse_row_count(tokens));
    } else if (!query.limit && tokens.accept("FETCH")) {
      CUVEE_TRY(tokens.expect(tokens.peek().is("FIRST") ? "FIRST" : "NEXT"));
      CUVEE_ASSIGN(query.limit, parse_row_count(tokens));
      skip_rows_word(tokens);
      CUVEE_TRY(tokens.expect("ONLY"));
    } else {
      return {};
    }
  }
}

}  // namespace

QueryResult<ast::Query> parse_query(TokenStream& tokens) {
  ast::Query query;
  CUVEE_ASSIGN(query.body, parse_select(tokens));
  if (tokens.at_any({"UNION", "INTERSECT", "EXCEPT"})) {
    return needs_multi_stage(to_upper(tokens.peek().text), tokens.position());
  }
  if (tokens.accept("ORDER")) {
    CUVEE_TRY(tokens.expect("BY"));
    CUVEE_ASSIGN(query.order_by, parse_list(tokens, parse_order_item));
  }
  CUVEE_TRY(parse_paging(tokens, query));
  return query;
}

}  // namespace cuvee
