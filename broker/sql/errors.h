#pragma once

#include <string_view>

#include "broker/data/query_error.h"
#include "broker/sql/ast.h"

namespace cuvee {

[[nodiscard]] QueryError error_at(ErrorCode code, std::string_view detail, ast::Position position);
/// A 150.
[[nodiscard]] QueryError parsing_error(std::string_view detail);
/// A 150 that names the place.
[[nodiscard]] QueryError syntax_error(std::string_view detail, ast::Position position);
[[nodiscard]] QueryError nested_too_deep(ast::Position position);
/// The 150 with which the single-stage engine refuses what `feature` names.
[[nodiscard]] QueryError needs_multi_stage(std::string_view feature);
[[nodiscard]] QueryError needs_multi_stage(std::string_view feature, ast::Position position);
/// A 700 that names the place.
[[nodiscard]] QueryError invalid_at(std::string_view detail, ast::Position position);
/// A 700: "<feature> is not supported", and the place.
[[nodiscard]] QueryError not_supported(std::string_view feature, ast::Position position);

}  // namespace cuvee
