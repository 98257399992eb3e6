#include "fakes/controller/table_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "broker/base/error_prefix.h"
#include "broker/base/json_fields.h"
#include "broker/base/text.h"
#include "broker/data/date_time_format.h"
#include "broker/zookeeper/zookeeper.h"
#include "fakes/ingestion/partitioning.h"

namespace cuvee::fakes {
namespace {

constexpr std::size_t name_size_max = 255;

/// The settings that change rows on their way in.
constexpr auto row_settings = std::to_array<std::string_view>(
    {"ingestionConfig.enrichmentConfigs", "ingestionConfig.complexTypeConfig",
     "ingestionConfig.aggregationConfigs", "ingestionConfig.schemaConformingTransformerConfig",
     "ingestionConfig.rowTimeValueCheck", "tableIndexConfig.aggregateMetrics"});

bool says_anything(const Json& value) {
  if (value.is_structured()) {
    return std::ranges::any_of(value, says_anything);
  }
  return !value.is_null() && value != false && value != "false" &&
         !(value.is_string() && value.get_ref<const std::string&>().empty());
}

Error not_honoured(std::string_view setting, std::string_view table) {
  return invalid(fmt::format(
      "'{0}' of table {1} would change Pinot's answers, and the fake cluster does not honour it. "
      "Remove it, or give the rows as Pinot would hold them and mark the table `ingested: true` "
      "(in a table config, metadata.customConfigs.\"cuvee.ingested\")",
      setting, table));
}

template <std::size_t Size>
std::optional<std::string_view> first_set(const Json& config,
                                          const std::array<std::string_view, Size>& paths) {
  JsonFields fields(config);
  const auto found = std::ranges::find_if(
      paths, [&](std::string_view path) { return says_anything(fields.at(path)); });
  return found == paths.end() ? std::nullopt : std::optional(*found);
}

std::optional<std::string_view> unhonoured_field_key(const Json& spec) {
  JsonFields field(spec);
  const char* usual = field.text("dataType") == "STRING" ? "TRIM_LENGTH" : "NO_ACTION";
  if (field.text("maxLengthExceedStrategy", usual) != usual) {
    return "maxLengthExceedStrategy";
  }
  return first_set(spec, std::to_array<std::string_view>(
                             {"transformFunction", "virtualColumnProvider", "allowTrailingZeros"}));
}

Status check_time_column(const TableConfig& config, const Schema& schema) {
  if (config.time_column.empty()) {
    return {};
  }
  const Field* field = schema.find(config.time_column);
  if (field == nullptr || field->kind != FieldKind::date_time) {
    return invalid(fmt::format(
        "Cannot find valid fieldSpec for timeColumn: {} from the table config: {}, in the schema: "
        "{}",
        config.time_column, config.name, raw_table_name(config.name)));
  }
  CUVEE_TRY(prefixed(DateTimeFormat::parse(field->format),
                     "Time column '{}' of table {}: ", field->name, config.name));
  return {};
}

/// The first part of an upsert or dedup config that is not honoured.
std::optional<std::string_view> unhonoured_key_setting(const TableConfig& config) {
  JsonFields fields(config.json);
  if (config.is_upsert &&
      (config.is_dedup || to_upper(fields.text("upsertConfig.mode", "FULL")) != "FULL")) {
    return config.is_dedup ? "dedupConfig" : "upsertConfig.mode";
  }
  if (fields.at("upsertConfig.comparisonColumns").size() > 1) {
    return "upsertConfig.comparisonColumns";
  }
  for (const char* path :
       {"upsertConfig.metadataTTL", "upsertConfig.deletedKeysTTL", "dedupConfig.metadataTTL"}) {
    if (const Json& time = fields.at(path); says_anything(time) && time != 0 && time != "0") {
      return path;
    }
  }
  return first_set(config.json,
                   std::to_array<std::string_view>({"upsertConfig.dropOutOfOrderRecord",
                                                    "upsertConfig.outOfOrderRecordColumn"}));
}

Status check_primary_key(const TableConfig& config, const Schema& schema) {
  if (const auto setting = unhonoured_key_setting(config)) {
    return not_honoured(*setting, config.name);
  }
  const auto refusal = [&](std::string_view need) {
    return invalid(fmt::format("'{}' of table {} needs {}",
                               config.is_upsert ? "upsertConfig" : "dedupConfig", config.name,
                               need));
  };
  const auto is_scalar = [&](const std::string& name) {
    return schema.find(name) != nullptr && !is_array(schema.find(name)->type);
  };
  if (schema.primary_key.empty() || !std::ranges::all_of(schema.primary_key, is_scalar)) {
    return refusal("single-value 'primaryKeyColumns' in the schema");
  }
  if (config.is_upsert && !is_scalar(config.comparison_column)) {
    return refusal("a time column, or a single-value column in 'comparisonColumns'");
  }
  const Field* deleted = schema.find(config.delete_column);
  if (!config.delete_column.empty() && (deleted == nullptr || deleted->type != Type::boolean)) {
    return refusal("a BOOLEAN column as 'deleteRecordColumn'");
  }
  CUVEE_ASSIGN(const auto partitioning, Partitioning::of(config));
  if (partitioning && std::ranges::count(schema.primary_key, partitioning->column) == 0) {
    return refusal("its partition column to be part of the primary key");
  }
  return {};
}

Error bad_logical_table(std::string_view reason) {
  return invalid(fmt::format("Invalid logical table. Reason: {}", reason));
}

Status check_reference(const LogicalTableConfig& config, TableType type) {
  const bool is_offline = type == TableType::offline;
  const std::string& reference = is_offline ? config.offline_reference : config.realtime_reference;
  const std::string_view word = is_offline ? "offline" : "realtime";
  const auto should = [&](const std::string& rule) {
    return bad_logical_table(
        fmt::format("'ref{}TableName' should {}", is_offline ? "Offline" : "Realtime", rule));
  };
  const bool has_members = std::ranges::any_of(
      config.members, [&](const auto& member) { return table_type_of(member.first) == type; });
  if (reference.empty()) {
    return has_members ? should(fmt::format("not be null or empty when {} table exists", word))
                       : Status();
  }
  if (table_type_of(reference) != type) {
    return should(fmt::format("be {} {} table type", is_offline ? "an" : "a", word));
  }
  if (!has_members) {
    return should(fmt::format("be null or empty when {} tables do not exist", word));
  }
  if (!config.members.contains(reference)) {
    return should(fmt::format("be one of the provided {} tables", word));
  }
  return {};
}

Status check_boundary(const LogicalTableConfig& config) {
  if (!config.time_boundary) {
    return bad_logical_table("'timeBoundaryConfig' should not be null for hybrid logical tables");
  }
  if (config.time_boundary->strategy.empty()) {
    return bad_logical_table("'timeBoundaryConfig.boundaryStrategy' should not be null or empty");
  }
  if (config.time_boundary->included_tables.empty()) {
    return bad_logical_table("'timeBoundaryConfig.parameters' should not be null or empty");
  }
  if (config.time_boundary->strategy != "min") {
    return bad_logical_table("'timeBoundaryConfig.boundaryStrategy' should be min");
  }
  return {};
}

}  // namespace

Status check_name(std::string_view what, std::string_view name) {
  if (name.empty() || name.size() > name_size_max ||
      name.find_first_of("/,") != std::string_view::npos ||
      !is_znode_path(fmt::format("/{}", name))) {
    return invalid(fmt::format(
        "Invalid {} name '{}': it needs 1 to {} characters, and no '/', ',' or control character",
        what, name, name_size_max));
  }
  return {};
}

Status check_table(const TableConfig& config, const Schema& schema) {
  CUVEE_TRY(check_name("table", raw_table_name(config.name)));
  CUVEE_TRY(check_time_column(config, schema));
  if (config.has_custom(TableConfig::ingested_key)) {
    return {};
  }
  if (config.is_upsert || config.is_dedup) {
    CUVEE_TRY(check_primary_key(config, schema));
  }
  CUVEE_TRY(Ingestion::compile(config, schema));
  if (const auto setting = first_set(config.json, row_settings)) {
    return not_honoured(*setting, config.name);
  }
  return {};
}

std::optional<std::string> unhonoured_schema_setting(const Json& schema) {
  JsonFields sections(schema);
  if (says_anything(sections.at("complexFieldSpecs"))) {
    return "complexFieldSpecs";
  }
  const Json& outgoing = sections.at("timeFieldSpec.outgoingGranularitySpec");
  if (!outgoing.is_null() && outgoing != sections.at("timeFieldSpec.incomingGranularitySpec")) {
    return "timeFieldSpec.outgoingGranularitySpec";
  }
  for (const char* section : field_sections) {
    for (const Json& spec : sections.at(section)) {
      if (const auto key = unhonoured_field_key(spec)) {
        return fmt::format("{}.{}", JsonFields(spec).text("name"), *key);
      }
    }
  }
  return std::nullopt;
}

Status check_schema_settings(const Json& schema, const TableConfig& config) {
  const std::optional<std::string> setting = unhonoured_schema_setting(schema);
  return setting && !config.has_custom(TableConfig::ingested_key)
             ? not_honoured(*setting, config.name)
             : Status();
}

Status check_logical_table(const LogicalTableConfig& config) {
  CUVEE_TRY(check_name("logical table", config.name));
  if (table_type_of(config.name)) {
    return invalid(
        "Invalid logical table name. Reason: 'tableName' should not end with _OFFLINE or "
        "_REALTIME");
  }
  if (config.members.empty()) {
    return bad_logical_table("'physicalTableConfigMap' should not be null or empty");
  }
  for (const auto& [name, member] : config.members) {
    CUVEE_TRY(check_name("table", name));
    if (database_of(name) != database_of(config.name)) {
      return bad_logical_table(
          fmt::format("'{}' should have the same database name as logical table: {} != {}", name,
                      database_of(config.name), database_of(name)));
    }
  }
  CUVEE_TRY(check_reference(config, TableType::offline));
  CUVEE_TRY(check_reference(config, TableType::realtime));
  for (const auto& [name, member] : config.members) {
    if (!table_type_of(name)) {
      return bad_logical_table(fmt::format("'{}' should end with _OFFLINE or _REALTIME", name));
    }
  }
  if (!config.quota.storage.empty()) {
    return bad_logical_table("'quota.storage' should not be set for logical table");
  }
  return config.is_hybrid() ? check_boundary(config) : Status();
}

}  // namespace cuvee::fakes
