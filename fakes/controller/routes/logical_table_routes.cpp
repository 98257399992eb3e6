#include <fmt/core.h>

#include "fakes/controller/assignment.h"
#include "fakes/controller/rest.h"
#include "fakes/controller/table_rules.h"

namespace cuvee::fakes {
namespace {

struct PostedLogicalTable {
  Json json;
  LogicalTableConfig config;
};

bool is_logical_table_key(std::string_view key) {
  return key == "tableName" || key == "physicalTableConfigMap" || key == "brokerTenant" ||
         key == "refOfflineTableName" || key == "refRealtimeTableName" ||
         key == "timeBoundaryConfig" || key == "query" || key == "quota";
}

Status qualify_names(const HttpRequest& request, LogicalTableConfig& config) {
  CUVEE_ASSIGN(config.name, qualified_name(request, config.name));
  NameMap<LogicalTableConfig::Member> members;
  for (const auto& [name, member] : config.members) {
    CUVEE_ASSIGN(const std::string qualified, qualified_name(request, name));
    members[qualified] = member;
  }
  config.members = std::move(members);
  for (std::string* reference : {&config.offline_reference, &config.realtime_reference}) {
    if (!reference->empty()) {
      CUVEE_ASSIGN(*reference, qualified_name(request, *reference));
    }
  }
  if (config.time_boundary) {
    for (std::string& table : config.time_boundary->included_tables) {
      CUVEE_ASSIGN(table, qualified_name(request, table));
    }
  }
  return {};
}

RestResult<PostedLogicalTable> read_posted_logical_table(const HttpRequest& request) {
  const std::string preface =
      fmt::format("Invalid logical table json config: {}. Reason: ", request.body);
  CUVEE_ASSIGN(Json json,
               or_refuse(400, parse_json(request.body, json_values_from_peer_max), preface));
  CUVEE_ASSIGN(auto config, or_refuse(400, LogicalTableConfig::from_json(json), preface));
  CUVEE_TRY(
      or_refuse(500, check_required_logical_table_keys(json), "Invalid logical table. Reason: "));
  CUVEE_TRY(or_refuse(config.name.empty() ? 500 : 400, qualify_names(request, config)));
  CUVEE_TRY(or_refuse(400, check_logical_table(config)));
  return PostedLogicalTable{std::move(json), std::move(config)};
}

Task<RestStatus> assign_logical_brokers(Transaction& store, const LogicalTableConfig& config) {
  CUVEE_CO_ASSIGN(const auto instances, co_await all_instances(store));
  Result<Replicas> brokers = brokers_for(config.name, config.broker_tenant, instances);
  if (!brokers) {
    co_return RestError{400, fmt::format("Invalid logical table. Reason: '{}' should be one of the "
                                         "existing broker tenants",
                                         config.broker_tenant)};
  }
  co_return co_await assign_brokers(store, config.name, *std::move(brokers));
}

Task<RestReply> store_logical_table(Transaction& store, const PostedLogicalTable& posted,
                                    const char* verb) {
  const ClusterPaths& paths = store.paths();
  const LogicalTableConfig& config = posted.config;
  for (const auto& [name, member] : config.members) {
    CUVEE_CO_ASSIGN(const bool exists, co_await store.exists(paths.table_config(name)));
    if (!exists && !member.multi_cluster) {
      co_return RestError{
          400,
          fmt::format("Invalid logical table. Reason: '{}' should be one of the existing tables",
                      name)};
    }
  }
  CUVEE_CO_ASSIGN(const bool has_schema, co_await store.exists(paths.schema(config.name)));
  store.put(paths.logical_table(config.name), config);
  co_return config_reply(
      fmt::format("{} logical table successfully {}.{}", config.name, verb,
                  has_schema ? ""
                             : " It has no schema, so it takes its reference table's. Pinot 1.5.1 "
                               "would want a schema of the same name."),
      posted.json, is_logical_table_key);
}

Task<RestReply> add_logical_table(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const PostedLogicalTable posted, read_posted_logical_table(request));
  const std::string& name = posted.config.name;
  CUVEE_CO_TRY(co_await assign_logical_brokers(store, posted.config));
  CUVEE_CO_ASSIGN(const bool exists, co_await store.exists(store.paths().logical_table(name)));
  CUVEE_CO_ASSIGN(const auto namesakes, co_await existing_tables(store, name));
  if (exists || !namesakes.empty()) {
    co_return RestError{
        409, fmt::format("{}: {} already exists", exists ? "Logical table" : "Table name", name)};
  }
  co_return co_await store_logical_table(store, posted, "added");
}

Task<RestReply> update_logical_table(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string name, table_in_path(request));
  CUVEE_CO_ASSIGN(const PostedLogicalTable posted, read_posted_logical_table(request));
  if (posted.config.name != name) {
    co_return RestError{
        500, "Logical table name in the request body should match the table name in the URL"};
  }
  CUVEE_CO_TRY(co_await assign_logical_brokers(store, posted.config));
  CUVEE_CO_ASSIGN(const bool exists, co_await store.exists(store.paths().logical_table(name)));
  if (!exists) {
    co_return RestError{404, "Failed to find logical table " + name};
  }
  co_return co_await store_logical_table(store, posted, "updated");
}

Task<RestReply> list_logical_tables(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const auto names, co_await children_in(store, store.paths().logical_table(),
                                                         database_in_header(request)));
  co_return json_reply(names);
}

Task<RestReply> show_logical_table(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string name, table_in_path(request));
  CUVEE_CO_ASSIGN(const auto config,
                  co_await store.get<LogicalTableConfig>(store.paths().logical_table(name),
                                                         {404, "Logical table not found"}));
  co_return json_response(200, dump_json(config.to_json(), 2));
}

Task<RestReply> delete_logical_table(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string name, table_in_path(request));
  const std::string path = store.paths().logical_table(name);
  CUVEE_CO_ASSIGN(const bool exists, co_await store.exists(path));
  if (!exists) {
    co_return RestError{404, fmt::format("Logical table: {} does not exists.", name)};
  }
  CUVEE_CO_TRY(co_await assign_brokers(store, name, std::nullopt));
  store.remove(path);
  co_return status_reply(name + " logical table successfully deleted.");
}

}  // namespace

void add_logical_table_routes(RestApi& rest) {
  rest.add("GET", "/logicalTables", list_logical_tables);
  rest.add("POST", "/logicalTables", add_logical_table);
  rest.add("GET", "/logicalTables/{table}", show_logical_table);
  rest.add("PUT", "/logicalTables/{table}", update_logical_table);
  rest.add("DELETE", "/logicalTables/{table}", delete_logical_table);
}

}  // namespace cuvee::fakes
