#pragma once

#include "broker/sql/token_stream.h"

namespace cuvee {

/// Reads one expression, of a height of at most sql_depth_max.
[[nodiscard]] QueryResult<ast::Node> parse_expression(TokenStream& tokens);

}  // namespace cuvee
