#pragma once

#include "broker/sql/token_stream.h"

namespace cuvee {

/// Whether a number with or without a minus sign, a string, TRUE, FALSE, NULL, X'00ff', U&'\00e9',
/// DATE '...' or TIMESTAMP '...' comes next.
[[nodiscard]] bool at_literal(const TokenStream& tokens);
/// Requires at_literal(). An integer is an INT if it fits, else a LONG, else a BIG_DECIMAL. Any
/// other number is a DOUBLE.
[[nodiscard]] QueryResult<ast::Node> parse_literal(TokenStream& tokens);

}  // namespace cuvee
