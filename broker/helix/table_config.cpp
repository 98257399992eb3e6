#include "broker/helix/table_config.h"

#include <absl/strings/match.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "broker/base/json_fields.h"
#include "broker/data/schema.h"
#include "broker/helix/application_quotas.h"
#include "broker/helix/instance.h"

namespace cuvee {
namespace {

constexpr int replication_max = 1000;

/// The keys whose values a record holds as JSON text.
constexpr auto table_sections = std::to_array<std::string_view>(
    {"segmentsConfig", "tenants", "tableIndexConfig", "metadata", "quota", "routing", "query",
     "task", "fieldConfigList", "ingestionConfig", "upsertConfig", "dedupConfig",
     "dimensionTableConfig", "tierConfigs", "tunerConfigs", "instanceAssignmentConfigMap",
     "instancePartitionsMap", "segmentAssignmentConfigMap", "tableSamplers"});

int read_replication(JsonFields& fields, TableType type) {
  std::optional<std::int64_t> count = fields.integer("segmentsConfig.replication");
  if (!count && type == TableType::realtime) {
    count = fields.integer("segmentsConfig.replicasPerPartition");
  }
  if (count && (*count < 1 || *count > replication_max)) {
    fields.reject("segmentsConfig.replication", fmt::format("from 1 to {}", replication_max));
  }
  return static_cast<int>(count.value_or(1));
}

void read_table_settings(JsonFields& fields, TableConfig& config) {
  config.replication = read_replication(fields, config.type);
  config.time_column = fields.text("segmentsConfig.timeColumnName");
  config.broker_tenant = fields.text("tenants.broker", default_tenant);
  config.server_tenant = fields.text("tenants.server", default_tenant);
  config.server_tag = server_tag(config.server_tenant, config.type);
  if (config.type == TableType::realtime) {
    for (const char* key : {"tenants.tagOverrideConfig.realtimeConsuming",
                            "tenants.tagOverrideConfig.realtimeCompleted"}) {
      config.server_tag = fields.text(key, config.server_tag);
    }
  }
  config.null_handling = fields.flag("tableIndexConfig.nullHandlingEnabled");
  config.pushed_hourly = absl::EqualsIgnoreCase(
      fields.text("ingestionConfig.batchIngestionConfig.segmentIngestionFrequency",
                  fields.text("segmentsConfig.segmentPushFrequency")),
      "HOURLY");
  config.is_dimension_table = fields.flag("isDimTable");
  config.is_upsert = !fields.at("upsertConfig").is_null() &&
                     !absl::EqualsIgnoreCase(fields.text("upsertConfig.mode"), "NONE");
  config.is_dedup =
      !fields.at("dedupConfig").is_null() &&
      (fields.at("dedupConfig.dedupEnabled").is_null() || fields.flag("dedupConfig.dedupEnabled"));
  if (config.is_upsert) {
    const std::vector<std::string> compared = fields.texts("upsertConfig.comparisonColumns");
    config.comparison_column = compared.empty()
                                   ? fields.text("upsertConfig.comparisonColumn",
                                                 fields.text("segmentsConfig.timeColumnName"))
                                   : compared[0];
    config.delete_column = fields.text("upsertConfig.deleteRecordColumn");
  }
  config.keeps_partitions_whole =
      config.is_upsert || config.is_dedup ||
      absl::EqualsIgnoreCase(fields.text("routing.instanceSelectorType"), "strictReplicaGroup");
}

/// The entries of a list of objects, or none if the config lacks it.
std::span<const Json> entries_of(const Json& list) {
  return list.is_array() ? std::span(list.get_ref<const Json::array_t&>())
                         : std::span<const Json>();
}

void read_broker_settings(JsonFields& fields, TableConfig& config) {
  if (!fields.at("routing.useFixedReplica").is_null()) {
    config.uses_fixed_replica = fields.flag("routing.useFixedReplica");
  }
  for (const Json& sampler : entries_of(fields.at("tableSamplers"))) {
    config.samplers.push_back(JsonFields(sampler).text("name"));
  }
  for (const Json& entry : entries_of(fields.at("fieldConfigList"))) {
    if (JsonFields column(entry); column.flag("properties.isSegmentPartitioned")) {
      config.segment_partitioned_columns.push_back(column.text("name"));
    }
  }
}

}  // namespace

Result<Quota> Quota::from_json(const Json& json) {
  JsonFields fields(json);
  Quota quota;
  quota.storage = fields.text("storage");
  const std::string rate = fields.text("maxQueriesPerSecond");
  CUVEE_TRY(fields.status());
  if (!quota.storage.empty() && !quota.storage_bytes()) {
    return invalid(fmt::format("Invalid 'storage': {}", quota.storage));
  }
  if (!rate.empty()) {
    quota.queries_per_second = parse_query_rate(rate);
    if (quota.queries_per_second.value_or(0) <= 0) {
      return invalid(fmt::format("Invalid 'maxQueriesPerSecond': {}", rate));
    }
  }
  return quota;
}

Json Quota::to_json() const {
  Json json = Json::object();
  if (queries_per_second) {
    json["maxQueriesPerSecond"] = dump_json(*queries_per_second);
  }
  if (!storage.empty()) {
    json["storage"] = storage;
  }
  return json;
}

std::optional<std::int64_t> Quota::storage_bytes() const { return parse_data_size(storage); }

Json TableConfig::minimal_json(std::string_view name, int replication,
                               std::string_view time_column) {
  Json json;
  json["tableName"] = name;
  json["tableType"] = to_string(table_type_of(name).value_or(TableType::offline));
  json["segmentsConfig"]["replication"] = std::to_string(replication);
  if (!time_column.empty()) {
    json["segmentsConfig"]["timeColumnName"] = time_column;
  }
  json["tenants"] = json["tableIndexConfig"] = json["metadata"] = Json::object();
  return json;
}

Result<TableConfig> TableConfig::from_json(Json json) {
  JsonFields fields(json);
  TableConfig config;
  const std::string name = fields.text("tableName");
  const std::optional<TableType> type = parse_table_type(fields.text("tableType"));
  if (name.empty()) {
    fields.reject("tableName", "set");
  }
  if (!type || table_type_of(name).value_or(*type) != *type) {
    fields.reject("tableType", "OFFLINE or REALTIME, and agree with 'tableName'");
  }
  CUVEE_TRY(fields.status());
  config.type = *type;
  config.name = with_table_type(name, *type);
  read_table_settings(fields, config);
  read_broker_settings(fields, config);
  CUVEE_ASSIGN(config.query, QueryConfig::from_table_json(json));
  CUVEE_ASSIGN(config.quota, Quota::from_json(fields.at("quota")));
  CUVEE_TRY(fields.status());

  config.json = {{"tableName", config.name},
                 {"tableType", to_string(config.type)},
                 {"isDimTable", config.is_dimension_table}};
  for (const char* key : {"segmentsConfig", "tableIndexConfig", "metadata"}) {
    config.json[key] = Json::object();
  }
  for (const std::string_view key : table_sections) {
    if (const auto section = json.find(key); section != json.end() && !section->is_null()) {
      config.json[key] = std::move(*section);
    }
  }
  config.json["tenants"]["broker"] = config.broker_tenant;
  config.json["tenants"]["server"] = config.server_tenant;
  return config;
}

Result<TableConfig> TableConfig::from_record(const Record& record) {
  Json json = {{"tableName", record.text("tableName")},
               {"tableType", record.text("tableType")},
               {"isDimTable", record.flag("isDimTable")}};
  for (const std::string_view key : table_sections) {
    if (record.simple_fields.contains(key)) {
      CUVEE_ASSIGN(json[key], json_field(record, key));
    }
  }
  return from_json(std::move(json));
}

bool TableConfig::hides_rows(const Schema& schema, bool skips_upsert) const {
  return !schema.primary_key.empty() &&
         (is_upsert ? !skips_upsert && !comparison_column.empty() : is_dedup);
}

std::int64_t TableConfig::new_segment_tracking_ms() const {
  return JsonFields(json).integer("upsertConfig.newSegmentTrackingTimeMs").value_or(10'000);
}

bool TableConfig::has_custom(const std::string& key) const {
  const Json& custom = JsonFields(json).at("metadata.customConfigs");
  return custom.contains(key) && (custom[key] == true || custom[key] == "true");
}

void TableConfig::set_custom(const std::string& key) {
  Json& metadata = json["metadata"];
  if (!JsonFields(metadata).at("customConfigs").is_object()) {
    metadata = {{"customConfigs", Json::object()}};
  }
  metadata["customConfigs"][key] = "true";
}

Record TableConfig::to_record() const {
  Record record{.id = name};
  for (const auto& [key, value] : json.items()) {
    const bool is_plain = key == "tableName" || key == "tableType";
    record.simple_fields[key] = is_plain ? value.get<std::string>() : dump_json(value);
  }
  return record;
}

bool is_table_config_key(std::string_view key) {
  return key == "tableName" || key == "tableType" || key == "isDimTable" ||
         std::ranges::find(table_sections, key) != table_sections.end();
}

Result<SchemaRecord> SchemaRecord::from_record(const Record& record) {
  SchemaRecord schema{record.id, std::string(record.text("schemaJSON"))};
  if (schema.json.empty()) {
    return invalid(fmt::format("schema '{}' has no schemaJSON", record.id));
  }
  return schema;
}

Record SchemaRecord::to_record() const { return {name, {{"schemaJSON", json}}}; }

Result<DatabaseConfig> DatabaseConfig::from_record(const Record& record) {
  DatabaseConfig config;
  config.name = record.text("databaseName");
  CUVEE_ASSIGN(const Json quota, json_field(record, "quota"));
  CUVEE_ASSIGN(config.quota, Quota::from_json(quota));
  return config;
}

Record DatabaseConfig::to_record() const {
  return {name, {{"databaseName", name}, {"quota", dump_json(quota.to_json())}}};
}

}  // namespace cuvee
