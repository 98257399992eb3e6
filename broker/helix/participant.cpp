#include "broker/helix/participant.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "broker/helix/logical_table.h"
#include "broker/helix/record_work.h"
#include "broker/helix/table_config.h"
#include "broker/http/cancel_call.h"
#include "broker/zookeeper/zookeeper_recipes.h"

#define CUVEE_ZK_TRY(...)                                      \
  if (const ZkCode code = (__VA_ARGS__); code != ZkCode::ok) { \
    co_return code;                                            \
  }

namespace cuvee {
namespace {

constexpr Duration participant_retry_min = 50ms;
constexpr Duration participant_retry_max = 5s;

ZkCode ok_if(ZkCode code, ZkCode harmless) { return code == harmless ? ZkCode::ok : code; }

}  // namespace

Participant::Participant(ZkSession& session, ClusterPaths paths, InstanceConfig config)
    : session_(session),
      paths_(std::move(paths)),
      config_(std::move(config)),
      mirror_(session),
      tasks_(session.runtime()) {}

void Participant::start(std::function<void(BrokerAssignment)> on_assigned) {
  tasks_.spawn(keep_registered());
  if (instance_type_of(config_.id) == InstanceType::broker) {
    tasks_.spawn(follow_broker_resource(std::move(on_assigned)));
  }
}

Task<> Participant::leave() {
  co_await tasks_.stop();
  while (co_await remove_live_instance() != ZkCode::ok &&
         co_await session_.runtime().sleep(participant_retry_min)) {
  }
}

void Participant::set_states(const std::string& resource, NameMap<ReplicaState> partitions) {
  const auto old = wanted_.find(resource);
  if (old == wanted_.end() ? partitions.empty() : old->second == partitions) {
    return;
  }
  if (partitions.empty()) {
    wanted_.erase(old);
  } else {
    wanted_[resource] = std::move(partitions);
  }
  unwritten_.insert(resource);
  mirror_.changed().notify();
}

void Participant::begin_shutdown() {
  config_.shutdown_in_progress = true;
  config_written_ = false;
  mirror_.changed().notify();
}

bool Participant::is_published() const {
  return !writing_ && live_ != 0 && live_ == session_.id() && config_written_ &&
         unwritten_.empty() && !has_tables_to_join_;
}

Task<bool> Participant::wait_until_published(Instant deadline) {
  while (!is_published()) {
    if (co_await mirror_.changed().wait(deadline) != Wake::notified) {
      co_return false;
    }
  }
  co_return true;
}

Task<> Participant::keep_registered() {
  Runtime& runtime = session_.runtime();
  Duration pause = participant_retry_min;
  while (true) {
    if (is_published() || !session_.is_connected()) {
      if (co_await mirror_.changed().wait() == Wake::cancelled) {
        co_return;
      }
      continue;
    }
    writing_ = true;
    const ZkCode code = co_await publish();
    writing_ = false;
    mirror_.changed().notify();
    if (code == ZkCode::ok) {
      pause = participant_retry_min;
      continue;
    }
    if (is_from_server(code)) {
      runtime.log(LogLevel::warning, fmt::format("Cannot register {} in cluster '{}' yet: {}",
                                                 config_.id, paths_.cluster(), to_string(code)));
    }
    // A write that reported failure may still have been made, so everything is written again.
    prepared_ = live_ = 0;
    if (!co_await runtime.sleep(is_from_server(code) ? pause : participant_retry_min)) {
      co_return;
    }
    pause = std::min(pause * 2, participant_retry_max);
  }
}

Task<ZkCode> Participant::publish() {
  if (prepared_ != session_.id()) {
    CUVEE_ZK_TRY(co_await prepare_session());
  }
  if (!config_written_) {
    CUVEE_ZK_TRY(co_await write_config());
  }
  CUVEE_ZK_TRY(co_await write_states());
  const bool is_broker = instance_type_of(config_.id) == InstanceType::broker;
  if (std::exchange(has_tables_to_join_, false) || (is_broker && live_ != prepared_)) {
    CUVEE_ZK_TRY(co_await join_tables());
  }
  if (live_ != prepared_) {
    CUVEE_ZK_TRY(co_await go_live());
  }
  co_return ZkCode::ok;
}

Task<ZkCode> Participant::prepare_session() {
  const std::int64_t session = session_.id();
  const std::string folder = paths_.current_state(config_.id, session_name(session));
  const std::vector<std::string> skeleton = paths_.instance_skeleton(config_.id);
  CUVEE_ZK_TRY(
      ok_if((co_await create_with_parents(session_, {.op = ZkOp::create, .path = folder})).code,
            ZkCode::node_exists));
  const auto listed = co_await session_.call_all(
      {{.op = ZkOp::children, .path = skeleton.front()}, {.op = ZkOp::children, .path = folder}});
  CUVEE_ZK_TRY(listed[0].code);
  CUVEE_ZK_TRY(listed[1].code);
  if (listed[0].children.size() + 1 < skeleton.size()) {
    for (const std::string& path : skeleton) {
      CUVEE_ZK_TRY(ok_if((co_await session_.call({.op = ZkOp::create, .path = path})).code,
                         ZkCode::node_exists));
    }
  }
  unwritten_ = stored_ = {listed[1].children.begin(), listed[1].children.end()};
  for (const auto& [resource, partitions] : wanted_) {
    unwritten_.insert(resource);
  }
  prepared_ = session;
  config_written_ = false;
  co_return ZkCode::ok;
}

Task<ZkCode> Participant::write_config() {
  const std::string path = paths_.instance_config(config_.id);
  const ZkReply reply = co_await session_.call({.op = ZkOp::get, .path = path});
  CUVEE_ZK_TRY(ok_if(reply.code, ZkCode::no_node));
  const Result<InstanceConfig> stored = decode_as<InstanceConfig>(reply.data);
  if (stored) {
    was_tagged_ = was_tagged_ || !stored->tags.empty();
    config_.tags = was_tagged_ ? stored->tags : config_.tags;
    config_.enabled = stored->enabled;
    config_.queries_disabled = stored->queries_disabled;
    config_.rest = stored->rest;
  }
  if (config_.tags.empty() && !was_tagged_ &&
      instance_type_of(config_.id) == InstanceType::broker) {
    CUVEE_ZK_TRY(co_await choose_first_tags());
  }
  config_written_ = true;
  if (stored && *stored == config_) {
    co_return ZkCode::ok;
  }
  ZkRequest write{.op = reply.ok() ? ZkOp::set : ZkOp::create,
                  .path = path,
                  .data = encode_record(config_.to_record()),
                  .version = reply.stat.version};
  if (reply.ok()) {
    co_return (co_await session_.call(std::move(write))).code;
  }
  co_return (co_await create_with_parents(session_, std::move(write))).code;
}

/// A cluster without tenant isolation keeps new brokers aside until a tenant is made of them.
Task<ZkCode> Participant::choose_first_tags() {
  const std::string key = "tenantIsolationEnabled";
  const ZkReply reply = co_await session_.call(
      {.op = ZkOp::get, .path = paths_.at("PROPERTYSTORE/CONFIGS/CLUSTER", key)});
  CUVEE_ZK_TRY(ok_if(reply.code, ZkCode::no_node));
  const Result<Record> record = decode_record(reply.data);
  const bool is_set_aside = record && !record->flag(key, true);
  config_.tags = {is_set_aside ? "broker_untagged" : broker_tag(default_tenant)};
  co_return ZkCode::ok;
}

Task<ZkCode> Participant::write_states() {
  const std::string session = session_name(prepared_);
  std::vector<ZkRequest> writes;
  for (const std::string& resource : std::exchange(unwritten_, {})) {
    const std::string path = paths_.current_state(config_.id, session, resource);
    if (const auto wanted = wanted_.find(resource); wanted != wanted_.end()) {
      Result<std::string> data = co_await encode_off_loop(
          session_.runtime(), CurrentState{resource, session, wanted->second});
      if (!data) {
        co_return ZkCode::cancelled;
      }
      writes.push_back({.op = stored_.insert(resource).second ? ZkOp::create : ZkOp::set,
                        .path = path,
                        .data = *std::move(data)});
    } else if (stored_.erase(resource) > 0) {
      writes.push_back({.op = ZkOp::remove, .path = path});
    }
  }
  if (!writes.empty()) {
    const std::vector<ZkReply> replies = co_await session_.call_all(std::move(writes));
    for (const ZkReply& reply : replies) {
      CUVEE_ZK_TRY(reply.code);
    }
  }
  co_return ZkCode::ok;
}

Task<ZkCode> Participant::go_live() {
  const std::string session = session_name(prepared_);
  const std::string path = paths_.live_instance(config_.id);
  const std::string data = encode_record(
      LiveInstance{config_.id, session, std::string(own_process_prefix) + config_.address.host}
          .to_record());
  // A claim that was retried in a new session has left a znode whose data names the old session.
  const bool must_rewrite = std::exchange(claim_in_doubt_, true);
  CUVEE_ZK_TRY(co_await claim_ephemeral(session_, path, data));
  if (must_rewrite) {
    CUVEE_ZK_TRY((co_await session_.call({.op = ZkOp::set, .path = path, .data = data})).code);
  }
  claim_in_doubt_ = session_.id() != prepared_;

  const ZkReply sessions =
      co_await session_.call({.op = ZkOp::children, .path = paths_.current_state(config_.id)});
  CUVEE_ZK_TRY(sessions.code);
  for (const std::string& old : sessions.children) {
    if (old != session) {
      CUVEE_ZK_TRY(co_await remove_tree(session_, paths_.current_state(config_.id, old)));
    }
  }
  live_ = prepared_;
  co_return ZkCode::ok;
}

Task<ZkCode> Participant::remove_live_instance() {
  const std::string path = paths_.live_instance(config_.id);
  const ZkReply reply = co_await session_.call({.op = ZkOp::get, .path = path});
  // A successor with the same id may have claimed it already.
  if (!reply.ok() || reply.stat.ephemeral_owner != session_.id()) {
    co_return ok_if(reply.code, ZkCode::no_node);
  }
  co_return ok_if((co_await session_.call({.op = ZkOp::remove, .path = path})).code,
                  ZkCode::no_node);
}

/// The controller adds the brokers that it knows to a new table. A broker must itself join the
/// tables that were made before or while it registered.
Task<ZkCode> Participant::join_tables() {
  const std::string path = paths_.ideal_state(broker_resource);
  // A retagging writes the tags before the tables. The tags are read last, so they are never older
  // than the tables, and the broker does not rejoin tables that it has just been taken off.
  const std::vector<ZkReply> replies =
      co_await session_.call_all({{.op = ZkOp::get, .path = path},
                                  {.op = ZkOp::get, .path = paths_.instance_config(config_.id)}});
  const ZkReply& reply = replies[0];
  CUVEE_ZK_TRY(ok_if(reply.code, ZkCode::no_node));
  CUVEE_ZK_TRY(ok_if(replies[1].code, ZkCode::no_node));
  Result<Record> record = decode_record(reply.data);
  const Result<InstanceConfig> stored = decode_as<InstanceConfig>(replies[1].data);
  if (!record || !stored) {
    co_return ZkCode::ok;
  }
  bool joined = false;
  for (auto& [table, brokers] : record->map_fields) {
    if (!brokers.contains(config_.id)) {
      CUVEE_CO_ASSIGN(const bool is_own, co_await is_of_tenant(table, *stored));
      if (is_own) {
        brokers[config_.id] = to_string(ReplicaState::online);
        joined = true;
      }
    }
  }
  if (!joined) {
    co_return ZkCode::ok;
  }
  co_return (co_await session_.call({.op = ZkOp::set,
                                     .path = path,
                                     .data = encode_record(*record),
                                     .version = reply.stat.version}))
      .code;
}

Task<Result<bool, ZkCode>> Participant::is_of_tenant(std::string table, InstanceConfig broker) {
  const bool is_physical = table_type_of(table).has_value();
  const ZkReply reply = co_await session_.call(
      {.op = ZkOp::get,
       .path = is_physical ? paths_.table_config(table) : paths_.logical_table(table)});
  CUVEE_ZK_TRY(ok_if(reply.code, ZkCode::no_node));
  const auto is_own = [&broker](const auto& config) {
    return config && broker.has_tag(broker_tag(config->broker_tenant));
  };
  co_return is_physical ? is_own(decode_as<TableConfig>(reply.data))
                        : is_own(decode_as<LogicalTableConfig>(reply.data));
}

/// A broker needs no work to take a table, so it reports what the ideal state asks of it without
/// waiting to be told, and Helix's messages have nothing to add.
Task<> Participant::follow_broker_resource(std::function<void(BrokerAssignment)> on_assigned) {
  const std::string ideal_path = paths_.ideal_state(broker_resource);
  const std::string config_path = paths_.instance_config(config_.id);
  const std::string messages_path = paths_.messages(config_.id);
  mirror_.watch(ideal_path, 0);
  mirror_.watch(config_path, 0);
  mirror_.watch(messages_path, 1);
  const auto data_at = [this](const std::string& path) {
    const ZkNode* node = mirror_.find(path);
    return node != nullptr ? std::string_view(node->data) : std::string_view();
  };
  ResourceState before;
  BrokerAssignment assignment;
  while (co_await mirror_.wait_for_changes()) {
    std::ignore = mirror_.take_changes();
    const auto config = decode_as<InstanceConfig>(data_at(config_path));
    if (config && (was_tagged_ || !config->tags.empty())) {
      was_tagged_ = true;
      config_.tags = config->tags;
    }
    if (const auto ideal = decode_as<ResourceState>(data_at(ideal_path))) {
      NameMap<ReplicaState> tables;
      assignment.tables.clear();
      for (const auto& [table, brokers] : ideal->partitions) {
        if (const auto own = brokers.find(config_.id); own != brokers.end()) {
          tables[table] = !config || config->enabled ? own->second : ReplicaState::offline;
          if (own->second == ReplicaState::online) {
            assignment.tables.insert(table);
          }
        } else if (!before.partitions.contains(table)) {
          has_tables_to_join_ = true;
        }
      }
      before = *ideal;
      set_states(std::string(broker_resource), std::move(tables));
      mirror_.changed().notify();
    }
    if (on_assigned && was_tagged_) {
      assignment.tags = config_.tags;
      assignment.former_tags.insert(config_.tags.begin(), config_.tags.end());
      on_assigned(assignment);
    }
    for (const std::string& message : mirror_.children(messages_path)) {
      // A message that a lost connection leaves behind is removed at the next change.
      co_await session_.call({.op = ZkOp::remove, .path = znode_child(messages_path, message)});
    }
  }
}

}  // namespace cuvee

#undef CUVEE_ZK_TRY
