#include "broker/helix/resource_state.h"

#include <fmt/core.h>

#include <utility>

#include "broker/base/containers.h"
#include "broker/helix/cluster_paths.h"

namespace cuvee {

std::string_view to_string(ReplicaState state) {
  constexpr std::string_view names[] = {"OFFLINE", "ONLINE", "CONSUMING", "ERROR"};
  return names[static_cast<std::size_t>(state)];
}

ReplicaState parse_replica_state(std::string_view text) {
  for (const auto state : {ReplicaState::online, ReplicaState::consuming, ReplicaState::error}) {
    if (text == to_string(state)) {
      return state;
    }
  }
  return ReplicaState::offline;
}

Result<ReplicaState> read_replica_state(std::string_view partition, std::string_view text) {
  const ReplicaState state = parse_replica_state(text);
  if (text != to_string(state) && text != "DROPPED") {
    return invalid(fmt::format("'{}' has the unknown state '{}'", partition, text));
  }
  return state;
}

std::string_view state_model_of(std::string_view resource) {
  return resource == broker_resource ? "BrokerResourceOnlineOfflineStateModel"
                                     : "SegmentOnlineOfflineStateModel";
}

ResourceState ResourceState::create(std::string_view resource, int replicas) {
  ResourceState state;
  state.resource = resource;
  state.settings = {{"BATCH_MESSAGE_MODE", "false"},
                    {"IDEAL_STATE_MODE", "CUSTOMIZED"},
                    {"REBALANCE_MODE", "CUSTOMIZED"},
                    {"REPLICAS", std::to_string(replicas)},
                    {"STATE_MODEL_DEF_REF", std::string(state_model_of(resource))},
                    {"STATE_MODEL_FACTORY_NAME", "DEFAULT"}};
  if (resource != broker_resource) {
    state.settings.emplace("INSTANCE_GROUP_TAG", resource);
    state.settings.emplace("MAX_PARTITIONS_PER_INSTANCE", "1");
  }
  return state;
}

ReplicaState ResourceState::state_of(std::string_view partition, std::string_view instance) const {
  const auto replicas = partitions.find(partition);
  if (replicas == partitions.end()) {
    return ReplicaState::offline;
  }
  return find_value(replicas->second, instance).value_or(ReplicaState::offline);
}

Result<ResourceState> ResourceState::from_record(Record record) {
  // Otherwise `{}` would read as a table without segments.
  if (record.id.empty()) {
    return invalid("an ideal state or external view has no id");
  }
  ResourceState state;
  state.enabled = record.flag("HELIX_ENABLED", true);
  CUVEE_ASSIGN(const auto boundary, record.integer("HYBRID_TABLE_TIME_BOUNDARY"));
  if (boundary.value_or(0) > 0) {
    state.time_boundary_ms = boundary;
  }
  for (const char* key : {"HELIX_ENABLED", "HYBRID_TABLE_TIME_BOUNDARY", "NUM_PARTITIONS"}) {
    record.simple_fields.erase(key);
  }
  state.resource = std::move(record.id);
  state.settings = std::move(record.simple_fields);
  // The record is taken apart on the way, so that a large table is not held twice.
  while (!record.map_fields.empty()) {
    auto entry = record.map_fields.extract(record.map_fields.begin());
    auto& [partition, replicas] =
        *state.partitions.try_emplace(state.partitions.end(), std::move(entry.key()));
    for (const auto& [instance, text] : entry.mapped()) {
      CUVEE_ASSIGN(const ReplicaState replica, read_replica_state(partition, text));
      replicas.emplace_hint(replicas.end(), instance, replica);
    }
  }
  return state;
}

Record ResourceState::to_record() const {
  Record record{.id = resource, .simple_fields = settings};
  record.simple_fields["NUM_PARTITIONS"] = std::to_string(partitions.size());
  if (!enabled) {
    record.simple_fields["HELIX_ENABLED"] = "false";
  }
  if (time_boundary_ms) {
    record.simple_fields["HYBRID_TABLE_TIME_BOUNDARY"] = std::to_string(*time_boundary_ms);
  }
  for (const auto& [partition, replicas] : partitions) {
    StringMap& texts = record.map_fields.try_emplace(record.map_fields.end(), partition)->second;
    for (const auto& [instance, state] : replicas) {
      texts.emplace(instance, to_string(state));
    }
  }
  return record;
}

Result<CurrentState> CurrentState::from_record(const Record& record) {
  CurrentState state;
  state.resource = record.id;
  state.session = record.text("SESSION_ID");
  for (const auto& [partition, fields] : record.map_fields) {
    const auto text = fields.find("CURRENT_STATE");
    if (text == fields.end()) {
      return invalid(fmt::format("'{}' of '{}' has no CURRENT_STATE", partition, record.id));
    }
    if (text->second != "DROPPED") {
      state.partitions.emplace_hint(state.partitions.end(), partition,
                                    parse_replica_state(text->second));
    }
  }
  return state;
}

Record CurrentState::to_record() const {
  Record record{.id = resource};
  record.simple_fields = {{"BATCH_MESSAGE_MODE", "false"},
                          {"BUCKET_SIZE", "0"},
                          {"SESSION_ID", session},
                          {"STATE_MODEL_DEF", std::string(state_model_of(resource))},
                          {"STATE_MODEL_FACTORY_NAME", "DEFAULT"}};
  for (const auto& [partition, state] : partitions) {
    record.map_fields.try_emplace(record.map_fields.end(), partition)
        ->second.emplace("CURRENT_STATE", to_string(state));
  }
  return record;
}

}  // namespace cuvee
