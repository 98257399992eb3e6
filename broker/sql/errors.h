#pragma once

#include <string_view>

#include "broker/data/query_error.h"
#include "broker/sql/ast.h"

namespace cuvee {

[[nodiscard]] QueryError error_at(ErrorCode code, std::string_view detail, ast::Position position);
/// An error 150, which is Pinot's code for SQL that cannot be parsed.
[[nodiscard]] QueryError parsing_error(std::string_view detail);
/// An error 150 that names the line and column.
[[nodiscard]] QueryError syntax_error(std::string_view detail, ast::Position position);
[[nodiscard]] QueryError nested_too_deep(ast::Position position);
/// The 150 with which the single-stage engine refuses what `feature` names.
[[nodiscard]] QueryError needs_multi_stage(std::string_view feature);
[[nodiscard]] QueryError needs_multi_stage(std::string_view feature, ast::Position position);
/// An error 700, for an invalid query, that names the line and column.
[[nodiscard]] QueryError invalid_at(std::string_view detail, ast::Position position);
/// An error 700 that says "<feature> is not supported", with the line and column.
[[nodiscard]] QueryError not_supported(std::string_view feature, ast::Position position);

}  // namespace cuvee
