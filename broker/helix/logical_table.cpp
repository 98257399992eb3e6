#include "broker/helix/logical_table.h"

#include <algorithm>

#include "broker/base/error_prefix.h"
#include "broker/base/json_fields.h"
#include "broker/helix/table_name.h"

namespace cuvee {
namespace {

constexpr const char* members_key = "physicalTableConfigMap";

bool holds_json_text(std::string_view key) {
  return key == "query" || key == "quota" || key == "timeBoundaryConfig";
}

}  // namespace

Result<LogicalTableConfig> LogicalTableConfig::from_json(const Json& json) {
  JsonFields fields(json);
  LogicalTableConfig config;
  config.name = fields.text("tableName");
  config.broker_tenant = fields.text("brokerTenant", default_tenant);
  config.offline_reference = fields.text("refOfflineTableName");
  config.realtime_reference = fields.text("refRealtimeTableName");
  if (!fields.at("timeBoundaryConfig").is_null()) {
    config.time_boundary = {fields.text("timeBoundaryConfig.boundaryStrategy"),
                            fields.texts("timeBoundaryConfig.parameters.includedTables")};
  }
  config.query_json = fields.at("query");
  CUVEE_ASSIGN(config.query, QueryConfig::from_table_json(json));
  const Json& members = fields.at(members_key);
  if (!members.is_null() && !members.is_object()) {
    fields.reject(members_key, "an object");
  }
  CUVEE_TRY(fields.status());
  for (const auto& [name, member] : members.items()) {
    JsonFields member_fields(member);
    config.members[name].multi_cluster = member_fields.flag("multiCluster");
    CUVEE_TRY(prefixed(member_fields.status(), "member '{}': ", name));
  }
  CUVEE_ASSIGN(config.quota, Quota::from_json(fields.at("quota")));
  return config;
}

Json LogicalTableConfig::to_json() const {
  Json json = {{"tableName", name}, {"brokerTenant", broker_tenant}, {members_key, Json::object()}};
  for (const auto& [table, member] : members) {
    json[members_key][table]["multiCluster"] = member.multi_cluster;
  }
  if (!offline_reference.empty()) {
    json["refOfflineTableName"] = offline_reference;
  }
  if (!realtime_reference.empty()) {
    json["refRealtimeTableName"] = realtime_reference;
  }
  if (time_boundary) {
    json["timeBoundaryConfig"]["boundaryStrategy"] = time_boundary->strategy;
    json["timeBoundaryConfig"]["parameters"]["includedTables"] = time_boundary->included_tables;
  }
  if (quota != Quota{}) {
    json["quota"] = quota.to_json();
  }
  if (!query_json.is_null()) {
    json["query"] = query_json;
  }
  return json;
}

Result<LogicalTableConfig> LogicalTableConfig::from_record(const Record& record) {
  Json json;
  for (const auto& [key, text] : record.simple_fields) {
    if (holds_json_text(key)) {
      CUVEE_ASSIGN(json[key], json_field(record, key));
    } else if (key != members_key) {
      json[key] = text;
    }
  }
  const auto members = record.map_fields.find(members_key);
  if (members == record.map_fields.end()) {
    return invalid("logical table '" + record.id + "' has no " + members_key);
  }
  for (const auto& [table, text] : members->second) {
    CUVEE_ASSIGN(json[members_key][table], parse_json(text, json_values_from_peer_max));
  }
  return from_json(json);
}

Record LogicalTableConfig::to_record() const {
  Record record{.id = name};
  const Json json = to_json();
  for (const auto& [key, value] : json.items()) {
    if (key != members_key) {
      record.simple_fields[key] =
          holds_json_text(key) ? dump_json(value) : value.get<std::string>();
    }
  }
  StringMap& texts = record.map_fields[members_key];
  for (const auto& [table, member] : json[members_key].items()) {
    texts[table] = dump_json(member);
  }
  return record;
}

bool has_both_types(const LogicalTableConfig& config) {
  const auto is_realtime = [](const auto& member) {
    return table_type_of(member.first) == TableType::realtime;
  };
  return std::ranges::any_of(config.members, is_realtime) &&
         !std::ranges::all_of(config.members, is_realtime);
}

}  // namespace cuvee
