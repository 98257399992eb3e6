#include <fmt/core.h>

#include <set>

#include "fakes/controller/rest.h"

namespace cuvee::fakes {
namespace {

Task<RestReply> show_cluster_info(Transaction& store, const HttpRequest& /*request*/) {
  co_return json_reply({{"clusterName", store.paths().cluster()}});
}

Task<RestReply> show_cluster_config(Transaction& store, const HttpRequest& /*request*/) {
  CUVEE_CO_ASSIGN(const StringMap config, co_await cluster_config_of(store));
  co_return json_reply(config);
}

Task<RestReply> list_databases(Transaction& store, const HttpRequest& /*request*/) {
  CUVEE_CO_ASSIGN(const auto tables, co_await store.children(store.paths().table_config()));
  std::set<std::string> databases;
  for (const std::string& table : tables) {
    databases.emplace(database_of(table));
  }
  co_return json_reply(databases);
}

Task<RestReply> list_tenants(Transaction& store, const HttpRequest& /*request*/) {
  CUVEE_CO_ASSIGN(const auto instances, co_await all_instances(store));
  std::set<std::string> of_servers;
  std::set<std::string> of_brokers;
  for (const InstanceConfig& instance : instances) {
    for (const std::string& tag : instance.tags) {
      if (table_type_of(tag) || tag.ends_with(broker_tag(""))) {
        (table_type_of(tag) ? of_servers : of_brokers).insert(tag.substr(0, tag.rfind('_')));
      }
    }
  }
  co_return json_reply({{"SERVER_TENANTS", of_servers}, {"BROKER_TENANTS", of_brokers}});
}

Task<RestReply> list_instances(Transaction& store, const HttpRequest& /*request*/) {
  CUVEE_CO_ASSIGN(const auto ids, co_await store.children(store.paths().instance_config()));
  co_return json_reply({{"instances", ids}});
}

Task<RestReply> show_instance(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const InstanceConfig instance, co_await instance_in_path(store, request));
  const Record record = instance.to_record();
  const auto port = [&](const char* key) {
    const auto number = record.integer(key);
    return number ? number->value_or(-1) : -1;
  };
  const auto section = [&](const char* key) {
    return record.map_fields.contains(key) ? Json(record.map_fields.at(key)) : Json();
  };
  Json body = {{"instanceName", instance.id},
               {"hostName", instance.address.host},
               {"enabled", instance.enabled},
               {"port", std::to_string(instance.address.port)},
               {"tags", instance.tags},
               {"pools", section("pool")},
               {"grpcPort", port("grpcPort")},
               {"adminPort", port("adminPort")},
               {"queryServicePort", port("queryServerPort")},
               {"queryMailboxPort", port("queryMailboxPort")},
               {"shutdownInProgress", instance.shutdown_in_progress},
               {"systemResourceInfo", section("SYSTEM_RESOURCE_INFO")}};
  if (body["systemResourceInfo"].is_null() &&
      instance_type_of(instance.id) == InstanceType::server) {
    // The figures are nominal, since a fake server has no machine of its own.
    body["systemResourceInfo"] = {
        {"numCores", "1"}, {"totalMemoryMB", "1024"}, {"maxHeapSizeMB", "1024"}};
  }
  if (instance.queries_disabled) {
    body["queriesDisabled"] = true;
  }
  co_return json_reply(body);
}

Task<RestReply> set_instance_state(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(InstanceConfig instance, co_await instance_in_path(store, request));
  CUVEE_CO_ASSIGN(instance.enabled, state_parameter(request));
  store.put(store.paths().instance_config(instance.id), instance);
  co_return status_reply(fmt::format("Request to {} instance '{}' is successful",
                                     instance.enabled ? "enable" : "disable", instance.id));
}

}  // namespace

void add_cluster_routes(RestApi& rest) {
  rest.add("GET", "/cluster/info", show_cluster_info);
  rest.add("GET", "/cluster/configs", show_cluster_config);
  rest.add("GET", "/databases", list_databases);
  rest.add("GET", "/tenants", list_tenants);
  rest.add("GET", "/instances", list_instances);
  rest.add("GET", "/instances/{instance}", show_instance);
  rest.add("PUT", "/instances/{instance}/state", set_instance_state);
}

}  // namespace cuvee::fakes
