#include "broker/sql/productions.h"

#include "broker/base/text.h"
#include "broker/sql/errors.h"
#include "broker/sql/parser.h"

namespace cuvee {
namespace {

bool accept_multi_stage(TokenStream& tokens, std::string_view keyword) {
  if (tokens.peek().is(keyword)) {
    tokens.note_multi_stage(keyword);
  }
  return tokens.accept(keyword);
}

QueryResult<ast::SelectItem> parse_select_item(TokenStream& tokens) {
  CUVEE_ASSIGN(ast::Node expression, parse_expression(tokens));
  ast::SelectItem item{std::move(expression)};
  if (item.expression.kind == ast::Node::Kind::star) {
    return item;
  }
  // The alias of a column, unlike a table's, may be in single quotes.
  if (const Token& alias = tokens.peek(tokens.peek().is("AS") ? 1 : 0);
      alias.kind == Token::Kind::string && alias.text.size() <= sql_name_bytes_max) {
    tokens.accept("AS");
    item.alias = tokens.take().content();
  } else {
    CUVEE_ASSIGN(item.alias, parse_alias(tokens));
  }
  return item;
}

QueryResult<ast::NamedWindow> parse_named_window(TokenStream& tokens) {
  CUVEE_ASSIGN(std::string name, tokens.expect_name("the name of a window"));
  CUVEE_TRY(tokens.expect("AS"));
  CUVEE_ASSIGN(ast::Window window, parse_window(tokens));
  return ast::NamedWindow{std::move(name), std::move(window)};
}

QueryResult<ast::Node> parse_group_key(TokenStream& tokens) {
  if ((tokens.at_any({"ROLLUP", "CUBE"}) && tokens.peek(1).is("(")) ||
      (tokens.peek().is("GROUPING") && tokens.peek(1).is("SETS"))) {
    return not_supported("GROUP BY ROLLUP, CUBE or GROUPING SETS", tokens.position());
  }
  return parse_expression(tokens);
}

QueryStatus parse_select(TokenStream& tokens, ast::Select& select) {
  CUVEE_TRY(tokens.expect("SELECT"));
  select.distinct = !tokens.accept("ALL") && tokens.accept("DISTINCT");
  CUVEE_ASSIGN(select.items, parse_list(tokens, parse_select_item));
  if (tokens.accept("FROM")) {
    CUVEE_ASSIGN(select.from, parse_from(tokens));
  }
  if (tokens.accept("WHERE")) {
    CUVEE_ASSIGN(select.where, parse_expression(tokens));
  }
  if (tokens.accept("GROUP")) {
    CUVEE_TRY(tokens.expect("BY"));
    CUVEE_ASSIGN(select.group_by, parse_list(tokens, parse_group_key));
  }
  if (tokens.accept("HAVING")) {
    CUVEE_ASSIGN(select.having, parse_expression(tokens));
  }
  if (accept_multi_stage(tokens, "WINDOW")) {
    CUVEE_ASSIGN(select.windows, parse_list(tokens, parse_named_window));
  }
  if (accept_multi_stage(tokens, "QUALIFY")) {
    CUVEE_ASSIGN(select.qualify, parse_expression(tokens));
  }
  return {};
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
    } else if (tokens.peek(1).is("ALL") && tokens.accept("LIMIT")) {
      tokens.note_multi_stage("LIMIT ALL");
      tokens.take();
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

QueryResult<ast::NamedQuery> parse_named_query(TokenStream& tokens) {
  ast::NamedQuery named;
  CUVEE_ASSIGN(named.name, tokens.expect_name("the name of a query"));
  if (tokens.peek().is("(")) {
    CUVEE_ASSIGN(named.columns, parse_column_names(tokens));
  }
  CUVEE_TRY(tokens.expect("AS"));
  CUVEE_ASSIGN(named.query, parse_bracketed_query(tokens));
  return named;
}

QueryStatus parse_values(TokenStream& tokens, ast::Query& query) {
  query.kind = ast::Query::Kind::values;
  do {
    CUVEE_ASSIGN(ast::Node row, parse_expression(tokens));
    query.rows.push_back(row.op == Op::row ? std::move(row.operands) : std::vector{std::move(row)});
  } while (tokens.accept(","));
  return {};
}

ast::Query combination_of(ast::Query first, ast::Query::Kind kind, bool keeps_duplicates) {
  ast::Query query{.kind = kind, .position = first.position, .keeps_duplicates = keeps_duplicates};
  query.operands.push_back(std::move(first));
  return query;
}

QueryResult<ast::Query> parse_primary_query(TokenStream& tokens) {
  ast::Query query{.position = tokens.position()};
  if (tokens.peek().is("(")) {
    tokens.note_multi_stage("a query in brackets");
    tokens.take();
    CUVEE_ASSIGN(query, parse_query(tokens));
    CUVEE_TRY(tokens.expect(")"));
    return combination_of(std::move(query), ast::Query::Kind::set_union, true);
  }
  CUVEE_TRY(accept_multi_stage(tokens, "VALUES") ? parse_values(tokens, query)
                                                 : parse_select(tokens, query.body));
  return query;
}

/// INTERSECT binds tighter than the others.
QueryResult<ast::Query> parse_set_operations(TokenStream& tokens, bool only_intersect) {
  using enum ast::Query::Kind;
  const auto parse_operand = [&] {
    return only_intersect ? parse_primary_query(tokens) : parse_set_operations(tokens, true);
  };
  CUVEE_ASSIGN(ast::Query query, parse_operand());
  int height = 0;
  while (only_intersect ? tokens.peek().is("INTERSECT")
                        : tokens.at_any({"UNION", "EXCEPT", "MINUS"})) {
    tokens.note_multi_stage(to_upper(tokens.peek().text));
    const bool unites = tokens.take().is("UNION");
    const auto kind = only_intersect ? set_intersect : (unites ? set_union : set_except);
    const bool keeps_duplicates = !tokens.accept("DISTINCT") && tokens.accept("ALL");
    if (height == 0 || query.kind != kind || query.keeps_duplicates != keeps_duplicates) {
      if (++height > sql_depth_max) {
        return nested_too_deep(tokens.position());
      }
      query = combination_of(std::move(query), kind, keeps_duplicates);
    }
    CUVEE_ASSIGN(query.operands.emplace_back(), parse_operand());
  }
  return query;
}

}  // namespace

QueryResult<ast::Query> parse_query(TokenStream& tokens) {
  CUVEE_TRY(tokens.descend());
  std::vector<ast::NamedQuery> with;
  if (accept_multi_stage(tokens, "WITH")) {
    if (tokens.peek().is("RECURSIVE") && tokens.peek(1).is_name()) {
      return not_supported("WITH RECURSIVE", tokens.position());
    }
    CUVEE_ASSIGN(with, parse_list(tokens, parse_named_query));
  }
  CUVEE_ASSIGN(ast::Query query, parse_set_operations(tokens, false));
  query.with = std::move(with);
  CUVEE_ASSIGN(query.order_by, parse_order_by(tokens));
  CUVEE_TRY(parse_paging(tokens, query));
  tokens.ascend();
  return query;
}

bool at_subquery(const TokenStream& tokens, std::size_t ahead) {
  const auto begins_query = [](const Token& token) {
    return token.is("SELECT") || token.is("WITH");
  };
  if (!tokens.peek(ahead).is("(")) {
    return false;
  }
  const Token& first = tokens.peek(ahead + 1);
  if (!first.is("(")) {
    const Token& second = tokens.peek(ahead + 2);
    return begins_query(first) ||
           (first.is("VALUES") &&
            (second.is("(") ||
             (second.kind != Token::Kind::symbol && second.kind != Token::Kind::word) ||
             second.is("ROW")));
  }
  // What follows the inner brackets tells ((SELECT 1) UNION ...) from ((SELECT 1) + ...).
  std::size_t next = ahead + 1;
  while (tokens.peek(next).is("(") && next < ahead + sql_depth_max) {
    ++next;
  }
  if (!begins_query(tokens.peek(next))) {
    return false;
  }
  for (std::size_t open = next - ahead - 1; open > 0; ++next) {
    if (tokens.peek(next).kind == Token::Kind::end) {
      return false;
    }
    open += tokens.peek(next).is("(") ? 1 : 0;
    open -= tokens.peek(next).is(")") ? 1 : 0;
  }
  constexpr std::string_view followers[] = {"UNION", "INTERSECT", "EXCEPT", "MINUS",
                                            "ORDER", "LIMIT",     ")"};
  return std::ranges::any_of(followers,
                             [&](std::string_view word) { return tokens.peek(next).is(word); });
}

QueryResult<std::shared_ptr<const ast::Query>> parse_bracketed_query(TokenStream& tokens) {
  tokens.note_multi_stage("a subquery");
  CUVEE_TRY(tokens.expect("("));
  CUVEE_ASSIGN(ast::Query query, parse_query(tokens));
  CUVEE_TRY(tokens.expect(")"));
  return std::make_shared<const ast::Query>(std::move(query));
}

}  // namespace cuvee
