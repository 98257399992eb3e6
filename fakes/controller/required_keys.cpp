#include "fakes/controller/table_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "broker/base/json_fields.h"
#include "broker/base/text.h"

namespace cuvee::fakes {
namespace {

struct RequiredKey {
  /// The path of the object that needs the key, if that object exists. `*` is each item of a list
  /// or a map, and `?` is each item that is not null.
  std::string_view parent;
  std::string_view key;
  std::string_view or_else = {};  ///< Another key that may be given instead.
  /// If set, the key is needed only where the parent's `if_key` is `has_value`, in any case.
  std::string_view if_key = {};
  std::string_view has_value = {};
};

constexpr auto required_table_keys = std::to_array<RequiredKey>({
    {"", "tableName"},
    {"", "tableType"},
    {"", "segmentsConfig"},
    {"", "tenants"},
    {"", "tableIndexConfig"},
    {"", "segmentsConfig.replication", {}, "tableType", "OFFLINE"},
    {"segmentsConfig", "replication", "replicasPerPartition"},
    {"segmentsConfig.completionConfig", "completionMode"},
    {"segmentsConfig.replicaGroupStrategyConfig", "numInstancesPerPartition"},
    {"tableIndexConfig.segmentPartitionConfig", "columnPartitionMap"},
    {"tableIndexConfig.segmentPartitionConfig.columnPartitionMap.?", "functionName"},
    {"tableIndexConfig.segmentPartitionConfig.columnPartitionMap.?", "numPartitions"},
    {"tableIndexConfig.starTreeIndexConfigs.*", "dimensionsSplitOrder"},
    {"tableIndexConfig.starTreeIndexConfigs.*", "functionColumnPairs", "aggregationConfigs"},
    {"tableIndexConfig.starTreeIndexConfigs.*.aggregationConfigs.*", "columnName"},
    {"tableIndexConfig.starTreeIndexConfigs.*.aggregationConfigs.*", "aggregationFunction"},
    {"tableIndexConfig.multiColumnTextIndexConfig", "columns"},
    {"task", "taskTypeConfigsMap"},
    {"fieldConfigList.*", "name"},
    {"tunerConfigs.*", "name"},
    {"tierConfigs.*", "name"},
    {"tierConfigs.*", "segmentSelectorType"},
    {"tierConfigs.*", "storageType"},
    {"tierConfigs.*", "segmentAge", {}, "segmentSelectorType", "time"},
    {"tierConfigs.*", "serverTag", {}, "storageType", "pinot_server"},
    {"instanceAssignmentConfigMap.*", "tagPoolConfig"},
    {"instanceAssignmentConfigMap.*", "replicaGroupPartitionConfig"},
    {"instanceAssignmentConfigMap.*.tagPoolConfig", "tag"},
    {"instanceAssignmentConfigMap.*.constraintConfig", "constraints"},
});

/// `path` is what remains of the rule's parent beneath `value`, which lies at `place`.
Status check_required_key(const Json& value, std::string_view path, const std::string& place,
                          const RequiredKey& rule) {
  JsonFields fields(value);
  if (path.empty()) {
    const bool is_needed =
        rule.if_key.empty() || equals_ignoring_case(fields.text(rule.if_key), rule.has_value);
    if (!is_needed || !fields.at(rule.key).is_null() ||
        (!rule.or_else.empty() && !fields.at(rule.or_else).is_null())) {
      return {};
    }
    return invalid(fmt::format("Missing required creator property '{}{}'", place, rule.key));
  }
  const std::string_view step = path.substr(0, path.find('.'));
  path.remove_prefix(std::min(path.size(), step.size() + 1));
  if (step != "*" && step != "?") {
    const Json& child = fields.at(step);
    return child.is_null()
               ? Status()
               : check_required_key(child, path, fmt::format("{}{}.", place, step), rule);
  }
  for (const auto& [name, item] : value.items()) {
    if (step == "*" || !item.is_null()) {
      CUVEE_TRY(check_required_key(item, path, fmt::format("{}{}.", place, name), rule));
    }
  }
  return {};
}

}  // namespace

Status check_required_table_keys(const Json& config) {
  for (const RequiredKey& rule : required_table_keys) {
    CUVEE_TRY(check_required_key(config, rule.parent, "", rule));
  }
  return {};
}

Status check_required_schema_keys(const Json& json, const Schema& schema) {
  for (const char* section : field_sections) {
    if (json.contains(section) && json[section].is_null()) {
      return invalid(fmt::format("'{}' may be left out, but not be null", section));
    }
  }
  for (const std::string& column : schema.primary_key) {
    if (schema.find(column) == nullptr) {
      return invalid(fmt::format("The primary key column must exist: '{}'", column));
    }
  }
  for (const Field& field : schema.fields) {
    const bool lacks_format = field.format.empty() && field.type != Type::timestamp;
    if (field.kind == FieldKind::date_time && (lacks_format || field.granularity.empty())) {
      return invalid(fmt::format("The date-time field '{}' needs a '{}'", field.name,
                                 lacks_format ? "format" : "granularity"));
    }
  }
  return {};
}

Status check_required_logical_table_keys(const Json& config) {
  const Json& members = JsonFields(config).at("physicalTableConfigMap");
  if (members.is_null()) {
    return invalid("it has no 'physicalTableConfigMap'");
  }
  for (const auto& [name, member] : members.items()) {
    if (member.is_null()) {
      return invalid(fmt::format("the member '{}' is null: write {{}} for its defaults", name));
    }
  }
  return {};
}

}  // namespace cuvee::fakes
