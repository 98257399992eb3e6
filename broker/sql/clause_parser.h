#pragma once

#include <optional>
#include <string>
#include <vector>

#include "broker/sql/parser.h"
#include "broker/sql/token_stream.h"

// Pieces that several clauses share.

namespace cuvee {

[[nodiscard]] QueryError list_too_long(ast::Position position);

/// One item or more, with commas between.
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

/// With or without AS, if there is one.
[[nodiscard]] QueryResult<std::optional<std::string>> parse_alias(TokenStream& tokens);
/// Names in brackets.
[[nodiscard]] QueryResult<std::vector<std::string>> parse_column_names(TokenStream& tokens);
/// Empty unless ORDER comes next.
[[nodiscard]] QueryResult<std::vector<ast::OrderItem>> parse_order_by(TokenStream& tokens);
[[nodiscard]] QueryResult<std::int64_t> parse_row_count(TokenStream& tokens);
/// A window's name, or its definition in brackets.
[[nodiscard]] QueryResult<ast::Window> parse_window(TokenStream& tokens);

}  // namespace cuvee
