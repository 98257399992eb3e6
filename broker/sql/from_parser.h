#pragma once

#include "broker/sql/token_stream.h"

namespace cuvee {

/// What follows FROM. A comma is a join with no condition, which binds more loosely than JOIN.
[[nodiscard]] QueryResult<ast::Source> parse_from(TokenStream& tokens);

}  // namespace cuvee
