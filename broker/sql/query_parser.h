#pragma once

#include "broker/sql/token_stream.h"

namespace cuvee {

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
