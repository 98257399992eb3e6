#include <fmt/format.h>

#include <set>

#include "broker/base/text.h"
#include "fakes/controller/assignment.h"
#include "fakes/controller/rest.h"

// The calls that move instances between tenants, and bring brokerResource in line with their tags.

namespace cuvee::fakes {
namespace {

std::set<std::string> broker_tags_of(const InstanceConfig& instance) {
  std::set<std::string> tags(instance.tags.begin(), instance.tags.end());
  std::erase_if(tags, [](const std::string& tag) { return !tag.ends_with(broker_tag("")); });
  return tags;
}

/// Gives the broker its tenants' tables, takes it off all others, and says what has changed. Like
/// Pinot 1.5.1 it looks at table configs alone, so the broker loses every logical table.
Task<RestResult<std::string>> reassign_broker(Transaction& store, const InstanceConfig& broker) {
  CUVEE_CO_ASSIGN(const auto configs,
                  co_await store.find_all<TableConfig>(store.paths().table_config()));
  std::set<std::string> own;
  for (const TableConfig& config : configs) {
    if (broker.has_tag(broker_tag(config.broker_tenant))) {
      own.insert(config.name);
    }
  }
  CUVEE_CO_ASSIGN(auto ideal, co_await ideal_state_of(store, std::string(broker_resource)));
  std::vector<std::string> added;
  std::vector<std::string> removed;
  for (auto& [table, brokers] : ideal.partitions) {
    if (!own.contains(table)) {
      if (brokers.erase(broker.id) > 0) {
        removed.push_back(table);
      }
    } else if (brokers.insert_or_assign(broker.id, ReplicaState::online).second) {
      added.push_back(table);
    }
  }
  CUVEE_CO_TRY(co_await put_ideal_state(store, std::move(ideal)));
  co_return fmt::format("tables added: [{}], tables removed: [{}]", fmt::join(added, ", "),
                        fmt::join(removed, ", "));
}

Task<RestReply> set_instance_tags(Transaction& store, const HttpRequest& request) {
  const std::optional<std::string> tags = request.parameter("tags");
  if (!tags) {
    co_return RestError{400, "Must provide tags to update"};
  }
  CUVEE_CO_ASSIGN(InstanceConfig instance, co_await instance_in_path(store, request));
  const std::set<std::string> before = broker_tags_of(instance);
  instance.tags = split(*tags, ',');
  store.put(store.paths().instance_config(instance.id), instance);
  std::string status = fmt::format("Updated tags: [{}] for instance: {}",
                                   fmt::join(instance.tags, ", "), instance.id);
  if (instance_type_of(instance.id) == InstanceType::broker &&
      flag_parameter(request, "updateBrokerResource") && broker_tags_of(instance) != before) {
    CUVEE_CO_ASSIGN(const std::string changes, co_await reassign_broker(store, instance));
    status += ", and updated broker resource - " + changes;
  }
  co_return status_reply(status);
}

Task<RestReply> update_broker_resource(Transaction& store, const HttpRequest& request) {
  if (const std::string& id = request.path_value("instance");
      instance_type_of(id) != InstanceType::broker) {
    co_return RestError{400, "Cannot update broker resource for non-broker instance: " + id};
  }
  CUVEE_CO_ASSIGN(const InstanceConfig broker, co_await instance_in_path(store, request));
  CUVEE_CO_ASSIGN(const std::string changes, co_await reassign_broker(store, broker));
  co_return status_reply(
      fmt::format("Updated broker resource for broker: {} - {}", broker.id, changes));
}

Task<RestReply> rebuild_broker_resource(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string table, table_in_path(request));
  CUVEE_CO_ASSIGN(
      const auto config,
      co_await store.get<TableConfig>(
          store.paths().table_config(table),
          {400,
           fmt::format("Invalid table configuration for table {}. Table does not exist", table)}));
  CUVEE_CO_ASSIGN(const auto instances, co_await all_instances(store));
  // Unlike a new table, one that exists may be left without brokers.
  Result<Replicas> tagged = brokers_for(table, config.broker_tenant, instances);
  Replicas brokers = tagged ? *std::move(tagged) : Replicas();
  CUVEE_CO_ASSIGN(auto ideal, co_await ideal_state_of(store, std::string(broker_resource)));
  if (ideal.partitions[table] == brokers) {
    co_return status_reply(
        "Broker resource is not rebuilt because ideal state is the same for table: " + table);
  }
  ideal.partitions[table] = std::move(brokers);
  CUVEE_CO_TRY(co_await put_ideal_state(store, std::move(ideal)));
  co_return status_reply("Rebuilt brokerResource for table: " + table);
}

}  // namespace

void add_tag_routes(RestApi& rest) {
  rest.add("PUT", "/instances/{instance}/updateTags", set_instance_tags);
  rest.add("POST", "/instances/{instance}/updateBrokerResource", update_broker_resource);
  rest.add("POST", "/tables/{table}/rebuildBrokerResourceFromHelixTags", rebuild_broker_resource);
}

}  // namespace cuvee::fakes
