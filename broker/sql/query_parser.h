#pragma once

#include "broker/sql/token_stream.h"

namespace cuvee {

/// Reads from SELECT to the end of its LIMIT.
[[nodiscard]] QueryResult<ast::Query> parse_query(TokenStream& tokens);

[[nodiscard]] inline bool at_option_clause(const TokenStream& tokens) {
  return tokens.peek().is("OPTION") && tokens.peek(1).is("(");
}

}  // namespace cuvee
