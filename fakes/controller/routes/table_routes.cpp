#include <fmt/format.h>

#include <set>

#include "broker/base/text.h"
#include "fakes/controller/assignment.h"
#include "fakes/controller/rest.h"
#include "fakes/controller/table_rules.h"

namespace cuvee::fakes {
namespace {

struct PostedTable {
  Json json;
  TableConfig config;
};

Result<PostedTable> read_posted_table(const HttpRequest& request) {
  CUVEE_ASSIGN(Json posted, parse_json(request.body, json_values_from_peer_max));
  CUVEE_TRY(check_required_table_keys(posted));
  CUVEE_ASSIGN(TableConfig config, TableConfig::from_json(posted));
  CUVEE_ASSIGN(config.name, qualified_name(request, config.name));
  config.json["tableName"] = config.name;
  return PostedTable{std::move(posted), std::move(config)};
}

Task<RestStatus> check_other_half(Transaction& store, const TableConfig& config) {
  const TableType other_type =
      config.type == TableType::offline ? TableType::realtime : TableType::offline;
  CUVEE_CO_ASSIGN(const auto other, co_await store.find<TableConfig>(store.paths().table_config(
                                        with_table_type(config.name, other_type))));
  if (other && other->time_column != config.time_column) {
    co_return RestError{
        400, fmt::format("Time column names are different for table: {}: '{}' and '{}'",
                         raw_table_name(config.name), other->time_column, config.time_column)};
  }
  co_return {};
}

/// Checks the config against its schema and the cluster, and gives its tenant's brokers.
Task<RestResult<Replicas>> admit_table(Transaction& store, const TableConfig& config) {
  const ClusterPaths& paths = store.paths();
  CUVEE_CO_ASSIGN(const auto stored, co_await store.get<SchemaRecord>(
                                         paths.schema(raw_table_name(config.name)),
                                         {400, "Failed to find schema for table: " + config.name}));
  if (config.type == TableType::realtime && config.time_column.empty()) {
    co_return RestError{400, "'timeColumnName' cannot be null in REALTIME table config"};
  }
  CUVEE_CO_ASSIGN(const Json json, or_refuse(500, parse_json(stored.json)));
  CUVEE_CO_ASSIGN(const Schema schema, or_refuse(500, schema_from_json(json)));
  CUVEE_CO_TRY(or_refuse(400, check_table(config, schema)));
  CUVEE_CO_TRY(or_refuse(400, check_schema_settings(json, config)));
  CUVEE_CO_TRY(co_await check_other_half(store, config));

  CUVEE_CO_ASSIGN(const auto instances, co_await all_instances(store));
  CUVEE_CO_ASSIGN(Replicas brokers,
                  or_refuse(400, brokers_for(config.name, config.broker_tenant, instances)));
  CUVEE_CO_TRY(or_refuse(400, servers_for(config, instances, {})));
  co_return brokers;
}

Task<RestReply> add_table(Transaction& store, const HttpRequest& request) {
  const ClusterPaths& paths = store.paths();
  CUVEE_CO_ASSIGN(const PostedTable posted, or_refuse(400, read_posted_table(request)));
  const TableConfig& config = posted.config;
  const std::string_view raw_name = raw_table_name(config.name);
  CUVEE_CO_ASSIGN(Replicas brokers, co_await admit_table(store, config));
  CUVEE_CO_ASSIGN(const bool exists, co_await store.exists(paths.table_config(config.name)));
  if (exists) {
    co_return RestError{
        409, fmt::format("Table config for {} already exists. If this is unexpected, try deleting "
                         "the table to remove all metadata associated with it before attempting "
                         "to recreate.",
                         config.name)};
  }
  CUVEE_CO_ASSIGN(const bool is_logical, co_await store.exists(paths.logical_table(raw_name)));
  if (is_logical) {
    co_return RestError{409,
                        fmt::format("Logical table '{}' already exists. Please use a different "
                                    "name for the physical table.",
                                    raw_name)};
  }
  CUVEE_CO_TRY(co_await assign_brokers(store, config.name, std::move(brokers)));
  store.put(paths.table_config(config.name), config);
  store.write(paths.segment(config.name), "");
  store.put(paths.ideal_state(config.name), ResourceState::create(config.name, config.replication));
  co_return config_reply(fmt::format("Table {} successfully added", config.name), posted.json,
                         is_table_config_key);
}

Task<RestReply> update_table(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string name, table_in_path(request));
  const std::string preface = fmt::format("Invalid table config: {} with error: ", name);
  CUVEE_CO_ASSIGN(const PostedTable posted, or_refuse(400, read_posted_table(request), preface));
  const TableConfig& config = posted.config;
  if (const std::string table = with_table_type(name, table_type_of(name).value_or(config.type));
      table != config.name) {
    co_return RestError{
        400, fmt::format("{}Request table {} does not match table name in the body {}", preface,
                         table, config.name)};
  }
  RestResult<Replicas> brokers = co_await admit_table(store, config);
  if (!brokers) {
    const RestError& refusal = brokers.error();
    co_return refusal.status == 400 ? RestError{400, preface + refusal.message} : refusal;
  }
  const std::string path = store.paths().table_config(config.name);
  CUVEE_CO_ASSIGN(const auto stored, co_await store.read(path));
  if (!stored) {
    co_return RestError{404, fmt::format("Table {} does not exist", config.name)};
  }
  // brokerResource is as large as all the tables' names, and every broker reads a rewrite.
  if (const auto old = decode_as<TableConfig>(*stored);
      !old || old->broker_tenant != config.broker_tenant) {
    CUVEE_CO_TRY(co_await assign_brokers(store, config.name, *std::move(brokers)));
  }
  store.put(path, config);
  co_return config_reply("Table config updated for " + name, posted.json, is_table_config_key);
}

Task<RestReply> delete_table(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string name, table_in_path(request));
  CUVEE_CO_ASSIGN(const auto type, type_parameter(request));
  CUVEE_CO_ASSIGN(const auto tables, co_await existing_tables(store, name, type));
  if (tables.empty()) {
    co_return RestError{404, fmt::format("Table '{}' with type {} does not exist", name,
                                         type ? to_string(*type) : "null")};
  }
  CUVEE_CO_ASSIGN(const auto logical_tables,
                  co_await store.find_all<LogicalTableConfig>(store.paths().logical_table()));
  CUVEE_CO_ASSIGN(auto brokers, co_await ideal_state_of(store, std::string(broker_resource)));
  for (const std::string& table : tables) {
    for (const LogicalTableConfig& logical : logical_tables) {
      if (logical.members.contains(table)) {
        co_return RestError{500, fmt::format("Cannot delete table config: {} because it is "
                                             "referenced in logical table: {}",
                                             name, logical.name)};
      }
    }
    CUVEE_CO_TRY(co_await remove_table(store, table));
    brokers.partitions.erase(table);
  }
  CUVEE_CO_TRY(co_await put_ideal_state(store, std::move(brokers)));
  co_return status_reply(fmt::format("Tables: [{}] deleted", fmt::join(tables, ", ")));
}

Task<RestReply> list_tables(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const auto type, type_parameter(request));
  CUVEE_CO_ASSIGN(const auto tables, co_await children_in(store, store.paths().table_config(),
                                                          database_in_header(request)));
  std::set<std::string> names;
  for (const std::string& table : tables) {
    if (!type || table_type_of(table) == type) {
      names.emplace(type ? table : raw_table_name(table));
    }
  }
  co_return json_reply({{"tables", names}});
}

/// Pinot shows these settings also where they were not posted.
Json with_shown_defaults(Json config) {
  Json shown = {{"segmentsConfig", {{"minimizeDataMovement", false}}},
                {"tableIndexConfig",
                 {{"columnMajorSegmentBuilderEnabled", true},
                  {"noDictionarySizeRatioThreshold", 0.85},
                  {"rangeIndexVersion", 2}}}};
  for (const char* flag :
       {"aggregateMetrics", "autoGeneratedInvertedIndex",
        "createInvertedIndexDuringSegmentGeneration", "enableDefaultStarTree",
        "enableDynamicStarTreeCreation", "nullHandlingEnabled", "optimizeDictionary",
        "optimizeDictionaryForMetrics", "optimizeDictionaryType", "optimizeNoDictStatsCollection",
        "skipSegmentPreprocess"}) {
    shown["tableIndexConfig"][flag] = false;
  }
  for (const auto& [section, defaults] : shown.items()) {
    if (config[section].is_object()) {
      config[section].insert(defaults.begin(), defaults.end());
    }
  }
  return config;
}

Task<RestReply> show_table(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string name, table_in_path(request));
  CUVEE_CO_ASSIGN(const auto type, type_parameter(request));
  CUVEE_CO_ASSIGN(const auto tables, co_await existing_tables(store, name, type));
  if (tables.empty()) {
    co_return RestError{
        404, fmt::format("Table {} does not exist", type ? with_table_type(name, *type) : name)};
  }
  Json configs;
  for (const std::string& table : tables) {
    CUVEE_CO_ASSIGN(TableConfig config, co_await config_of(store, table));
    configs[to_string(config.type)] = with_shown_defaults(std::move(config.json));
  }
  co_return json_reply(configs);
}

Task<RestReply> show_table_state(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string table, typed_table_in_path(request));
  CUVEE_CO_ASSIGN(const ResourceState ideal, co_await ideal_state_of(store, table));
  co_return json_reply({{"state", ideal.enabled ? "enabled" : "disabled"}});
}

Task<RestReply> set_table_state(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string table, typed_table_in_path(request));
  CUVEE_CO_ASSIGN(const bool enabled, state_parameter(request));
  CUVEE_CO_ASSIGN(ResourceState ideal, co_await ideal_state_of(store, table));
  ideal.enabled = enabled;
  CUVEE_CO_TRY(co_await put_ideal_state(store, std::move(ideal)));
  co_return status_reply(
      fmt::format("Request to {} table '{}' is successful", enabled ? "enable" : "disable", table));
}

Task<RestReply> show_assignment(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string name, table_in_path(request));
  CUVEE_CO_ASSIGN(const auto type, type_parameter(request, "tableType"));
  CUVEE_CO_ASSIGN(const auto tables, co_await existing_tables(store, name, type));
  if (tables.empty()) {
    co_return RestError{404, "Table not found"};
  }
  const bool is_ideal = request.path().find("/idealstate") != std::string_view::npos;
  Json states = {{"OFFLINE", nullptr}, {"REALTIME", nullptr}};
  for (const std::string& table : tables) {
    CUVEE_CO_ASSIGN(const auto state, co_await store.find<ResourceState>(
                                          is_ideal ? store.paths().ideal_state(table)
                                                   : store.paths().external_view(table)));
    states[to_string(*table_type_of(table))] =
        state.value_or(ResourceState{}).to_record().map_fields;
  }
  co_return json_reply(states);
}

Task<RestReply> show_table_instances(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string name, table_in_path(request));
  CUVEE_CO_ASSIGN(const auto tables, co_await existing_tables(store, name));
  CUVEE_CO_ASSIGN(const auto instances, co_await all_instances(store));
  Json body = {{"tableName", name}, {"brokers", Json::array()}, {"server", Json::array()}};
  for (const std::string& table : tables) {
    CUVEE_CO_ASSIGN(const auto config, co_await config_of(store, table));
    const auto entry = [&](const std::string& tag) -> Json {
      return {{"tableType", to_lower(to_string(config.type))},
              {"instances", tagged_instances(instances, tag)}};
    };
    body["brokers"].push_back(entry(broker_tag(config.broker_tenant)));
    body["server"].push_back(entry(config.server_tag));
  }
  co_return json_reply(body);
}

}  // namespace

void add_table_routes(RestApi& rest) {
  rest.add("GET", "/tables", list_tables);
  rest.add("POST", "/tables", add_table);
  rest.add("GET", "/tables/{table}", show_table);
  rest.add("PUT", "/tables/{table}", update_table);
  rest.add("DELETE", "/tables/{table}", delete_table);
  rest.add("GET", "/tables/{table}/state", show_table_state);
  rest.add("PUT", "/tables/{table}/state", set_table_state);
  rest.add("GET", "/tables/{table}/idealstate", show_assignment);
  rest.add("GET", "/tables/{table}/externalview", show_assignment);
  rest.add("GET", "/tables/{table}/instances", show_table_instances);
}

}  // namespace cuvee::fakes
