#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "broker/sql/ast.h"
#include "broker/sql/parser.h"
#include "broker/sql/token_stream.h"

// The productions of the grammar, which call one another by recursive descent.

namespace cuvee {

// literal_parser.cpp

/// Whether a number with or without a minus sign, a string, TRUE, FALSE, NULL, X'00ff', U&'\00e9',
/// DATE '...' or TIMESTAMP '...' comes next.
[[nodiscard]] bool at_literal(const TokenStream& tokens);
/// Requires at_literal(). An integer is an INT if it fits, else a LONG, else a BIG_DECIMAL. Any
/// other number is a DOUBLE.
[[nodiscard]] QueryResult<ast::Node> parse_literal(TokenStream& tokens);

// expression_parser.cpp

/// Reads one expression, of a height of at most sql_depth_max.
[[nodiscard]] QueryResult<ast::Node> parse_expression(TokenStream& tokens);

/// Reads a whole text as one expression of the single-stage dialect, as table configs hold them.
[[nodiscard]] QueryResult<ast::Node> parse_plain_expression(std::string_view text, TimeOfDay now,
                                                            DefaultZone zone = {});

// call_parser.cpp

void add_operand(ast::Node& call, ast::Node operand);

template <class... Nodes>
[[nodiscard]] ast::Node call_node(Op op, ast::Position position, Nodes... operands) {
  ast::Node call{.kind = ast::Node::Kind::call, .position = position, .op = op};
  (add_operand(call, std::move(operands)), ...);
  return call;
}

/// A call that is written by name, as yet without operands. The name may be that of an operator.
[[nodiscard]] ast::Node named_call_node(std::string name, ast::Position position);

/// Reads a comma-separated list of one expression or more, and appends them to the call.
[[nodiscard]] QueryStatus parse_operands(TokenStream& tokens, ast::Node& call);
/// Reads a call from the function's name to its last bracket. FILTER gives filter(call, condition).
[[nodiscard]] QueryResult<ast::Node> parse_call(TokenStream& tokens);
/// Reads JDBC's escape {fn name(...)}.
[[nodiscard]] QueryResult<ast::Node> parse_escaped_call(TokenStream& tokens);
/// Reads a CASE expression, as the call case(when, then, ..., else).
[[nodiscard]] QueryResult<ast::Node> parse_case(TokenStream& tokens);

// clause_parser.cpp

[[nodiscard]] QueryError list_too_long(ast::Position position);

/// Reads a comma-separated list of one item or more.
template <class Item>
[[nodiscard]] QueryResult<std::vector<Item>> parse_list(
    TokenStream& tokens, QueryResult<Item> (*parse_item)(TokenStream&)) {
  std::vector<Item> items;
  do {
    if (items.size() == sql_list_items_max) {
      return list_too_long(tokens.position());
    }
    CUVEE_ASSIGN(Item item, parse_item(tokens));
    items.push_back(std::move(item));
  } while (tokens.accept(","));
  return items;
}

/// Reads an alias, with or without AS, if one comes next.
[[nodiscard]] QueryResult<std::optional<std::string>> parse_alias(TokenStream& tokens);
/// Reads a list of column names in brackets.
[[nodiscard]] QueryResult<std::vector<std::string>> parse_column_names(TokenStream& tokens);
/// Reads an ORDER BY clause. The result is empty unless ORDER comes next.
[[nodiscard]] QueryResult<std::vector<ast::OrderItem>> parse_order_by(TokenStream& tokens);
[[nodiscard]] QueryResult<std::int64_t> parse_row_count(TokenStream& tokens);
/// Reads a window's name, or its definition in brackets.
[[nodiscard]] QueryResult<ast::Window> parse_window(TokenStream& tokens);

// from_parser.cpp

/// Reads what follows FROM. A comma is a join with no condition, which binds more loosely than
/// JOIN.
[[nodiscard]] QueryResult<ast::Source> parse_from(TokenStream& tokens);

// cluster_call.cpp

/// Takes a source whose `table` is the name of a table function, and makes it the table that the
/// call names. Fails with 700 for another function than cluster or clusterAllReplicas, and for
/// arguments of no known form.
[[nodiscard]] QueryStatus read_cluster_call(std::vector<ast::Node> arguments, ast::Source& source);

// query_parser.cpp

/// Reads from WITH, SELECT or VALUES to the end of its LIMIT.
[[nodiscard]] QueryResult<ast::Query> parse_query(TokenStream& tokens);

/// Whether a query in brackets comes next, or that many tokens ahead.
[[nodiscard]] bool at_subquery(const TokenStream& tokens, std::size_t ahead = 0);
[[nodiscard]] QueryResult<std::shared_ptr<const ast::Query>> parse_bracketed_query(
    TokenStream& tokens);

[[nodiscard]] inline bool at_option_clause(const TokenStream& tokens) {
  return tokens.peek().is("OPTION") && tokens.peek(1).is("(");
}

}  // namespace cuvee
