#pragma once

#include "broker/sql/token_stream.h"

namespace cuvee {

/// Reads what follows FROM. A comma is a join with no condition, which binds more loosely than
/// JOIN.
[[nodiscard]] QueryResult<ast::Source> parse_from(TokenStream& tokens);

}  // namespace cuvee
