#include "broker/sql/errors.h"

#include <fmt/format.h>

#include "broker/sql/parser.h"

namespace cuvee {
namespace {

std::string with_place(std::string_view text, ast::Position position) {
  return fmt::format("{} at line {}, column {}", text, position.line, position.column);
}

}  // namespace

QueryError error_at(ErrorCode code, std::string_view detail, ast::Position position) {
  return named_error(code, with_place(detail, position));
}

QueryError parsing_error(std::string_view detail) {
  return named_error(ErrorCode::sql_parsing, detail);
}

QueryError syntax_error(std::string_view detail, ast::Position position) {
  return error_at(ErrorCode::sql_parsing, detail, position);
}

QueryError nested_too_deep(ast::Position position) {
  return syntax_error(fmt::format("The expression is nested more than {} deep", sql_depth_max),
                      position);
}

QueryError needs_multi_stage(std::string_view feature) {
  return parsing_error(fmt::format(
      "It seems that the query is only supported by the multi-stage query engine: it has {}",
      feature));
}

QueryError needs_multi_stage(std::string_view feature, ast::Position position) {
  return needs_multi_stage(with_place(feature, position));
}

QueryError invalid_at(std::string_view detail, ast::Position position) {
  return error_at(ErrorCode::query_validation, detail, position);
}

QueryError not_supported(std::string_view feature, ast::Position position) {
  return invalid_at(fmt::format("{} is not supported", feature), position);
}

}  // namespace cuvee
