#include "fakes/server/query/json_index.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/json_fields.h"

namespace cuvee::fakes {
namespace {

constexpr const char* assumed_indexes_key = "cuvee.assumeJsonIndexes";

/// The index's settings, from any of the three places where a config can ask for one.
std::optional<Json> find_json_index(const TableConfig& config, const std::string& column) {
  JsonFields fields(config.json);
  for (const Json& entry : fields.at("fieldConfigList")) {
    JsonFields field(entry);
    if (field.text("name") == column &&
        (field.at("indexes.json").is_object() || field.text("indexType") == "JSON" ||
         std::ranges::count(field.texts("indexTypes"), "JSON") > 0)) {
      return field.flag("indexes.json.disabled") ? std::nullopt
                                                 : std::optional<Json>(field.at("indexes.json"));
    }
  }
  if (const Json& configs = fields.at("tableIndexConfig.jsonIndexConfigs");
      configs.contains(column)) {
    return std::optional<Json>(configs[column]);
  }
  const bool is_listed =
      std::ranges::count(fields.texts("tableIndexConfig.jsonIndexColumns"), column) > 0;
  return is_listed || config.has_custom(assumed_indexes_key) ? std::optional<Json>(Json::object())
                                                             : std::nullopt;
}

}  // namespace

void assume_json_indexes(TableConfig& config) { config.set_custom(assumed_indexes_key); }

QueryStatus check_json_indexes(const Expression& expression, const TableConfig& config) {
  for (const Expression& operand : expression.operands) {
    CUVEE_TRY(check_json_indexes(operand, config));
  }
  if (!expression.is_call(Op::json_match) || expression.operands.empty()) {
    return {};
  }
  const std::string column = to_string(expression.operands[0]);
  const std::optional<Json> index = find_json_index(config, column);
  if (!index) {
    return QueryError{
        ErrorCode::query_execution,
        fmt::format("Cannot apply JSON_MATCH on column: {} without json index", column)};
  }
  // Each of these leaves something out of the index, and so out of the answer.
  for (const auto& [key, value] : index->items()) {
    if (!value.empty() && value != false && !(value.is_number() && value <= 0)) {
      return QueryError{
          ErrorCode::query_execution,
          fmt::format("A fake server does not honour '{}' of the JSON index on {}", key, column)};
    }
  }
  return {};
}

}  // namespace cuvee::fakes
