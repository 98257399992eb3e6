#pragma once

#include <optional>
#include <string>
#include <vector>

#include "broker/sql/parser.h"
#include "broker/sql/token_stream.h"

// Pieces that several clauses share.

namespace cuvee {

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

}  // namespace cuvee
