#include "fakes/server/older_version.h"

#include <fmt/core.h>

#include <utility>

#include "broker/base/containers.h"

namespace cuvee::fakes {

namespace {

constexpr PinotVersion oldest_played{1, 2};

/// The release that first had each function. The broker keeps a list of its own, so that a mistake
/// in either shows.
constexpr std::pair<std::string_view, PinotVersion> first_releases[] = {
    {"arraytostring", pinot_1_3}, {"intdiv", pinot_1_3},         {"isfinite", pinot_1_3},
    {"isinfinite", pinot_1_3},    {"isnan", pinot_1_3},          {"moduloorzero", pinot_1_3},
    {"negate", pinot_1_3},        {"positivemodulo", pinot_1_3}, {"sha224", pinot_1_4},
    {"maxlong", pinot_1_5},       {"maxstring", pinot_1_5},      {"minlong", pinot_1_5},
    {"minstring", pinot_1_5},     {"sumint", pinot_1_5},         {"sumlong", pinot_1_5},
};

std::string version_text(const std::map<std::string, std::string>& config) {
  return find_value(config, server_version_key).value_or("1.5.1");
}

QueryStatus read_expression_as(Expression& expression, PinotVersion version) {
  if (expression == Expression::identifier("$partitionId")) {
    return QueryError{ErrorCode::query_execution, "Failed to find column: $partitionId"};
  }
  for (const auto& [name, since] : first_releases) {
    if (version < since && expression.is_call(name)) {
      return QueryError{ErrorCode::query_validation, fmt::format("Unsupported function: {}", name)};
    }
  }
  if (expression.is_call(Op::regexp_like) && expression.operands.size() >= 2) {
    expression.operands.resize(2);
    expression.operands.push_back(Expression::text("i"));
  }
  if (expression.is_call("regexpextract") && expression.operands.size() >= 2) {
    Value& pattern = expression.operands[1].value;
    if (version < pinot_1_3 && expression.operands.size() == 4 &&
        expression.operands[2].is_literal() && expression.operands[3].is_literal()) {
      expression.operands[3].value = pattern;  // Pinot 1.2 reads the wrong operand.
    }
    pattern = Value::string("(?i)" + to_string(pattern));
  }
  for (Expression& operand : expression.operands) {
    CUVEE_TRY(read_expression_as(operand, version));
  }
  return {};
}

}  // namespace

Result<PinotVersion> played_version(const std::map<std::string, std::string>& config) {
  const std::string text = version_text(config);
  const std::optional<PinotVersion> version = PinotVersion::parse(text);
  if (!version || *version < oldest_played || *version > pinot_1_5) {
    return invalid(
        fmt::format("{} must be a release from 1.2.0 to 1.5.1, got: {}", server_version_key, text));
  }
  return *version;
}

void publish_version(const std::map<std::string, std::string>& config, InstanceConfig& instance) {
  if (const Result<PinotVersion> version = played_version(config);
      version && *version >= pinot_1_4) {
    instance.rest.simple_fields[pinot_version_key] = version_text(config);
  }
}

QueryStatus read_as_version(PinotQuery& query, PinotVersion version) {
  if (version >= pinot_1_5) {
    return {};
  }
  for (std::vector<Expression>* clause : {&query.select, &query.group_by, &query.order_by}) {
    for (Expression& item : *clause) {
      CUVEE_TRY(read_expression_as(item, version));
    }
  }
  for (std::optional<Expression>* clause : {&query.filter, &query.having}) {
    if (*clause) {
      CUVEE_TRY(read_expression_as(**clause, version));
    }
  }
  return {};
}

}  // namespace cuvee::fakes
