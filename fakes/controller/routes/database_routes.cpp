#include <fmt/core.h>

#include <set>

#include "broker/base/text.h"
#include "fakes/controller/rest.h"
#include "fakes/controller/table_rules.h"

namespace cuvee::fakes {
namespace {

constexpr const char* rate_key = "maxQueriesPerSecond";

std::string spell_database(std::string_view name) {
  return std::string(name.empty() || equals_ignoring_case(name, default_database) ? default_database
                                                                                  : name);
}

/// The route's `{database}`. A missing Database header means the default database only if
/// `needs_header` is set.
RestResult<std::string> database_in_path(const HttpRequest& request, bool needs_header) {
  const std::string& name = request.path_value("database");
  CUVEE_TRY(or_refuse(400, check_name("database", name)));
  if (name.find('.') != std::string::npos) {
    return RestError{400, fmt::format("Database name '{}' cannot contain '.'", name)};
  }
  const std::string_view header = request.header("database").value_or("");
  if ((needs_header || !header.empty()) && spell_database(header) != spell_database(name)) {
    return RestError{400, "Database config name and request context does not match"};
  }
  return spell_database(name);
}

Task<RestReply> delete_database(Transaction& store, const HttpRequest& request) {
  const ClusterPaths& paths = store.paths();
  CUVEE_CO_ASSIGN(const std::string database, database_in_path(request, false));
  const std::string dry_run = to_lower(request.parameter("dryRun").value_or("false"));
  if (dry_run != "true" && dry_run != "false") {
    co_return RestError{400, fmt::format("dryRun must be true or false, not '{}'", dry_run)};
  }
  CUVEE_CO_ASSIGN(const auto physical, co_await children_in(store, paths.table_config(), database));
  CUVEE_CO_ASSIGN(const auto logical, co_await children_in(store, paths.logical_table(), database));
  std::set<std::string> tables(physical.begin(), physical.end());
  tables.insert(logical.begin(), logical.end());
  const HttpResponse reply = json_reply(
      {{"dryRun", dry_run == "true"}, {"deletedTables", tables}, {"failedTables", Json::array()}});
  if (dry_run == "true" || tables.empty()) {
    co_return reply;
  }

  for (const std::string& table : logical) {
    store.remove(paths.logical_table(table));
  }
  for (const std::string& table : physical) {
    CUVEE_CO_TRY(co_await remove_table(store, table));
  }
  CUVEE_CO_ASSIGN(const auto schemas, co_await children_in(store, paths.schema(), database));
  for (const std::string& schema : schemas) {
    if (tables.contains(schema) || tables.contains(with_table_type(schema, TableType::offline)) ||
        tables.contains(with_table_type(schema, TableType::realtime))) {
      store.remove(paths.schema(schema));
    }
  }
  CUVEE_CO_ASSIGN(auto brokers, co_await ideal_state_of(store, std::string(broker_resource)));
  std::erase_if(brokers.partitions,
                [&](const auto& entry) { return tables.contains(entry.first); });
  CUVEE_CO_TRY(co_await put_ideal_state(store, std::move(brokers)));
  co_return reply;
}

Task<RestReply> show_database_quotas(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string database, database_in_path(request, true));
  CUVEE_CO_ASSIGN(const DatabaseConfig config, co_await database_config_of(store, database));
  CUVEE_CO_ASSIGN(const StringMap cluster, co_await cluster_config_of(store));
  Json quota = config.quota.to_json();
  if (const auto common = cluster.find("databaseMaxQueriesPerSecond"); common != cluster.end()) {
    quota.emplace(rate_key, common->second);
  }
  co_return json_reply(quota);
}

/// An empty parameter clears its quota, and a call with none clears both.
Task<RestReply> set_database_quotas(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string database, database_in_path(request, true));
  CUVEE_CO_ASSIGN(DatabaseConfig config, co_await database_config_of(store, database));
  const bool sets_any = request.parameter(rate_key) || request.parameter("storage");
  if (!sets_any && request.target.find('=') != std::string::npos) {
    co_return RestError{400, "The parameters of a quota are maxQueriesPerSecond and storage"};
  }
  Json quota = sets_any ? config.quota.to_json() : Json::object();
  for (const char* key : {rate_key, "storage"}) {
    if (const std::optional<std::string> value = request.parameter(key)) {
      quota[key] = *value;
    }
  }
  CUVEE_CO_ASSIGN(config.quota, or_refuse(500, Quota::from_json(quota)));
  store.put(store.paths().database_config(database), config);
  co_return status_reply(
      fmt::format("Database quotas for database config {} successfully updated", database));
}

}  // namespace

void add_database_routes(RestApi& rest) {
  rest.add("DELETE", "/databases/{database}", delete_database);
  rest.add("GET", "/databases/{database}/quotas", show_database_quotas);
  rest.add("POST", "/databases/{database}/quotas", set_database_quotas);
}

}  // namespace cuvee::fakes
