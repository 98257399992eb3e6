#include "fakes/server/participant.h"

#include <fmt/core.h>

#include <utility>

#include "broker/protocol/instance.h"
#include "broker/protocol/table_config.h"
#include "broker/runtime/probe.h"
#include "broker/runtime/zookeeper_recipes.h"

namespace cuvee::fakes {

namespace {

/// Empty if the znode is missing, or cannot be read as that model.
template <class Model>
std::optional<Model> mirrored_record(const ZkMirror& mirror, const std::string& path) {
  const ZkNode* node = mirror.find(path);
  if (node == nullptr) {
    return std::nullopt;
  }
  Result<Model> model = decode_as<Model>(node->data);
  return model ? std::optional(std::move(*model)) : std::nullopt;
}

}  // namespace

ServerParticipant::ServerParticipant(Runtime& runtime, const ServerSettings& settings,
                                     Duration session_timeout, Holdings& holdings)
    : runtime_(runtime),
      settings_(settings),
      holdings_(holdings),
      paths_(settings.cluster),
      id_(instance_id(InstanceType::server, settings.address)),
      session_(runtime, {.address = {.servers = settings.zookeepers}, .timeout = session_timeout}),
      mirror_(session_),
      tasks_(runtime) {
  mirror_.watch(paths_.ideal_state(), 1);
  mirror_.watch(paths_.instance_config(id_), 0);
  tasks_.spawn(follow());
  tasks_.spawn(report());
}

Task<> ServerParticipant::follow() {
  while (co_await mirror_.wait_for_changes()) {
    for (const std::string& path : mirror_.take_changes()) {
      const std::string name(znode_name(path));
      const std::string_view parent = znode_parent(path);
      if (path == paths_.instance_config(id_)) {
        read_instance_config();
      } else if (parent == paths_.ideal_state()) {
        read_ideal_state(name);
      } else if (parent == paths_.schema()) {
        read_schema(name);
      } else if (znode_parent(parent) == paths_.segment()) {
        to_hand_over_.insert({std::string(znode_name(parent)), name});
      }
    }
    // New assignments have added watches, and wait for what those will read.
    if (mirror_.is_settled()) {
      for (const SegmentKey& key : std::exchange(to_hand_over_, {})) {
        hand_over(key);
      }
      holdings_.apply();
    }
  }
}

void ServerParticipant::read_instance_config() {
  const auto config = mirrored_record<InstanceConfig>(mirror_, paths_.instance_config(id_));
  if (!config || config->enabled == is_enabled_) {
    return;
  }
  is_enabled_ = config->enabled;
  for (const auto& [table, segments] : assigned_) {
    for (const auto& [segment, state] : segments) {
      to_hand_over_.insert({table, segment});
    }
  }
}

void ServerParticipant::read_ideal_state(const std::string& table) {
  if (!table_type_of(table)) {
    return;
  }
  const std::string path = paths_.ideal_state(table);
  const auto ideal = mirrored_record<ResourceState>(mirror_, path);
  if (!ideal && mirror_.find(path) != nullptr) {
    runtime_.log(LogLevel::warning, fmt::format("Ignoring {}, which cannot be read", path));
    return;
  }
  NameMap<ReplicaState> wanted;
  const ResourceState none;
  for (const auto& [segment, replicas] : (ideal ? *ideal : none).partitions) {
    const auto mine = replicas.find(id_);
    if (mine != replicas.end() && !segment.empty() &&
        is_znode_path(paths_.segment(table, segment)) && segment.find('/') == std::string::npos) {
      wanted[segment] = ideal->enabled ? mine->second : ReplicaState::offline;
    }
  }

  NameMap<ReplicaState>& before = assigned_[table];
  for (const auto& [segment, state] : wanted) {
    if (const auto old = before.find(segment); old == before.end() || old->second != state) {
      mirror_.watch(paths_.segment(table, segment), 0);
      mirror_.watch(paths_.schema(raw_table_name(table)), 0);
      to_hand_over_.insert({table, segment});
    }
  }
  for (const auto& [segment, state] : before) {
    if (!wanted.contains(segment)) {
      mirror_.unwatch(paths_.segment(table, segment));
      to_hand_over_.insert({table, segment});
    }
  }
  before = std::move(wanted);
  if (before.empty()) {
    assigned_.erase(table);
  }
}

void ServerParticipant::read_schema(const std::string& name) {
  const auto record = mirrored_record<SchemaRecord>(mirror_, paths_.schema(name));
  Result<Schema> schema = parse_schema(record ? record->json : "");
  holdings_.set_schema(name, schema ? std::make_shared<const Schema>(std::move(*schema)) : nullptr);
}

void ServerParticipant::hand_over(const SegmentKey& key) {
  const auto table = assigned_.find(key.table);
  if (table == assigned_.end() || !table->second.contains(key.segment)) {
    holdings_.assign(key, std::nullopt);
    return;
  }
  const std::string path = paths_.segment(key.table, key.segment);
  const ZkNode* node = mirror_.find(path);
  holdings_.assign(key, Assignment{is_enabled_ ? table->second[key.segment] : ReplicaState::offline,
                                   mirrored_record<SegmentMetadata>(mirror_, path),
                                   node == nullptr ? 0 : node->stat.czxid});
}

void ServerParticipant::report_soon() {
  has_news_ = true;
  news_.notify();
}

Task<> ServerParticipant::report() {
  while (true) {
    has_news_ = false;
    const bool is_done = holdings_.is_starting() || co_await publish();
    const Instant retry = is_done ? never : runtime_.now() + 500ms;
    if (!has_news_ && co_await news_.wait(retry) == Wake::cancelled) {
      co_return;
    }
  }
}

Task<bool> ServerParticipant::publish() {
  const std::int64_t session = session_.id();
  if (session == 0) {
    co_return true;  // The mirror brings news of the next session.
  }
  if (std::exchange(written_session_, session) != session) {
    written_.clear();
  }
  // The states come first, so that the controller never sees this server live and empty.
  if (!co_await write_current_states(session_name(session))) {
    co_return false;
  }
  if (registered_session_ != session) {
    if (!co_await write_instance_config(never) || session_.id() != session ||
        !co_await go_live(session_name(session))) {
      co_return false;
    }
    if (has_joined()) {
      CUVEE_PROBE("server.rejoined");
    }
    registered_session_ = session;
  }
  co_return true;
}

Task<bool> ServerParticipant::write_instance_config(Instant deadline) {
  ZkRequest request{.op = ZkOp::get, .path = paths_.instance_config(id_)};
  const ZkReply stored = co_await session_.call(request, deadline);
  if (!stored.ok() && stored.code != ZkCode::no_node) {
    co_return false;
  }
  const Result<InstanceConfig> old = decode_as<InstanceConfig>(stored.data);
  InstanceConfig config =
      old ? *old : InstanceConfig::create(InstanceType::server, settings_.address);
  config.admin_port = settings_.admin_port;
  config.shutdown_in_progress = is_shutting_down_;
  if (old && config == *old) {
    co_return true;
  }
  request.data = encode_record(config.to_record());
  if (stored.ok()) {
    request.op = ZkOp::set;
    request.version = stored.stat.version;
    co_return (co_await session_.call(request, deadline)).ok();
  }
  for (const std::string& path : paths_.instance_skeleton(id_)) {
    if (co_await put_znode(session_, path, "", deadline) != ZkCode::ok) {
      co_return false;
    }
  }
  request.op = ZkOp::create;
  co_return (co_await create_with_parents(session_, request, deadline)).ok();
}

Task<bool> ServerParticipant::write_current_states(std::string session) {
  NameMap<NameMap<ReplicaState>> states = holdings_.states();
  for (const auto& [table, old] : written_) {
    states.try_emplace(table);
  }
  for (const auto& [table, segments] : states) {
    if (written_[table] == segments) {
      continue;
    }
    written_[table].reset();
    const std::string path = paths_.current_state(id_, session, table);
    if (segments.empty()) {
      if (co_await remove_tree(session_, path) != ZkCode::ok) {
        co_return false;
      }
      written_.erase(table);
      continue;
    }
    const std::string record = encode_record(CurrentState{table, session, segments}.to_record());
    if (co_await put_znode(session_, path, record) != ZkCode::ok) {
      co_return false;
    }
    written_[table] = segments;
  }
  co_return true;
}

Task<bool> ServerParticipant::go_live(std::string session) {
  const LiveInstance live{id_, session, "1@" + settings_.address.host};
  if (co_await claim_ephemeral(session_, paths_.live_instance(id_),
                               encode_record(live.to_record())) != ZkCode::ok) {
    co_return false;
  }
  const ZkRequest list{.op = ZkOp::children, .path = paths_.current_state(id_)};
  const ZkReply sessions = co_await session_.call(list);
  for (const std::string& old : std::set(sessions.children.begin(), sessions.children.end())) {
    if (old != session &&
        co_await remove_tree(session_, paths_.current_state(id_, old)) != ZkCode::ok) {
      co_return false;
    }
  }
  co_return true;
}

Task<bool> ServerParticipant::announce_shutdown() {
  is_shutting_down_ = true;
  const Instant deadline = runtime_.now() + 1s;
  // A second try is for a write that another got in before.
  for (int attempt = 0; attempt < 2 && session_.is_connected(); ++attempt) {
    if (co_await write_instance_config(deadline)) {
      co_return true;
    }
  }
  co_return false;
}

Task<> ServerParticipant::leave() {
  co_await tasks_.stop();
  co_await session_.close();
}

}  // namespace cuvee::fakes
