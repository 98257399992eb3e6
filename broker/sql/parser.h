#pragma once

#include <string_view>

#include "broker/base/time.h"
#include "broker/data/query_error.h"
#include "broker/data/time_zone.h"
#include "broker/sql/ast.h"

namespace cuvee {

inline constexpr std::size_t sql_bytes_max = std::size_t{4} << 20;
inline constexpr std::size_t sql_name_bytes_max = 1024;
inline constexpr int sql_depth_max = 100;
/// The most items that a select list, a GROUP BY or an ORDER BY may have.
inline constexpr std::size_t sql_list_items_max = 2000;

/// Reads one query of either dialect, with any SET statements around it. An error is ready for the
/// response: 150 with line and column, or 700 for what neither dialect supports.
/// Calls of now() and ago() get `now` as one more operand. TIMESTAMP literals are read in `zone`.
[[nodiscard]] QueryResult<Statement> parse_statement(std::string_view sql, TimeOfDay now = {},
                                                     DefaultZone zone = {});

}  // namespace cuvee
