#include "fakes/server/membership.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "broker/base/containers.h"
#include "broker/helix/instance.h"
#include "broker/helix/record_work.h"
#include "broker/helix/table_config.h"
#include "fakes/server/older_version.h"

namespace cuvee::fakes {

namespace {

/// Returns nothing if the znode is missing, or cannot be read as a `Model`.
template <class Model>
std::optional<Model> mirrored_record(const ZkMirror& mirror, const std::string& path) {
  const ZkNode* node = mirror.find(path);
  if (node == nullptr) {
    return std::nullopt;
  }
  Result<Model> model = decode_as<Model>(node->data);
  return model ? std::optional(std::move(*model)) : std::nullopt;
}

/// What an ideal state asks of one server, and how that differs from what it asked before.
struct Reassignment {
  NameMap<ReplicaState> wanted;
  std::vector<std::string> changed;
  std::vector<std::string> dropped;
};

Reassignment reassign(const ResourceState& ideal, const std::string& server,
                      NameMap<ReplicaState> before) {
  Reassignment next;
  for (const auto& [segment, replicas] : ideal.partitions) {
    const auto mine = replicas.find(server);
    if (mine == replicas.end() || segment.empty() || segment.find('/') != std::string::npos ||
        !is_znode_path("/" + segment)) {
      continue;
    }
    const ReplicaState state = ideal.enabled ? mine->second : ReplicaState::offline;
    next.wanted.emplace_hint(next.wanted.end(), segment, state);
    if (const auto old = before.extract(segment); !old || old.mapped() != state) {
      next.changed.push_back(segment);
    }
  }
  next.dropped = keys_of(before);
  return next;
}

InstanceConfig instance_config_of(const ServerSettings& settings) {
  InstanceConfig config = InstanceConfig::create(InstanceType::server, settings.address);
  config.admin_port = settings.admin_port;
  publish_version(settings.config, config);
  return config;
}

}  // namespace

Membership::Membership(Runtime& runtime, const ServerSettings& settings, Duration session_timeout,
                       SegmentManager& segment_manager)
    : runtime_(runtime),
      segment_manager_(segment_manager),
      paths_(settings.cluster),
      id_(instance_id(InstanceType::server, settings.address)),
      session_(runtime, {.address = {.servers = settings.zookeepers}, .timeout = session_timeout}),
      mirror_(session_),
      participant_(session_, paths_, instance_config_of(settings)),
      tasks_(runtime) {
  mirror_.watch(paths_.ideal_state(), 1);
  mirror_.watch(paths_.instance_config(id_), 0);
  tasks_.spawn(follow());
  tasks_.spawn(report());
}

Task<> Membership::follow() {
  while (co_await mirror_.wait_for_changes() && co_await read_changes()) {
    // New assignments have added watches, and wait for what those will read.
    if (mirror_.is_settled()) {
      for (const SegmentKey& key : std::exchange(to_hand_over_, {})) {
        hand_over(key);
      }
      segment_manager_.apply();
    }
  }
}

/// Reads the changes, including those that come meanwhile, so that assignments and metadata are
/// handed over as of one moment.
Task<bool> Membership::read_changes() {
  for (std::set<std::string> paths; !(paths = mirror_.take_changes()).empty();) {
    for (const std::string& path : paths) {
      const std::string name(znode_name(path));
      const std::string_view parent = znode_parent(path);
      if (znode_parent(parent) == paths_.segment()) {
        to_hand_over_.insert({std::string(znode_name(parent)), name});
      } else if (path == paths_.instance_config(id_)) {
        read_instance_config();
      } else if (parent == paths_.table_config()) {
        if (auto config = mirrored_record<TableConfig>(mirror_, path)) {
          segment_manager_.set_config(name,
                                      std::make_shared<const TableConfig>(*std::move(config)));
        }
      } else if (parent == paths_.schema()) {
        read_schema(name);
      } else if (parent == paths_.ideal_state() && table_type_of(name) &&
                 !co_await read_ideal_state(name)) {
        co_return false;
      }
    }
  }
  co_return true;
}

void Membership::read_instance_config() {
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

Task<bool> Membership::read_ideal_state(std::string table) {
  const std::string path = paths_.ideal_state(table);
  const ZkNode* node = mirror_.find(path);
  const auto before = std::make_shared<NameMap<ReplicaState>>(std::move(assigned_[table]));
  const std::size_t effort = before->size() + (node != nullptr ? effort_to_decode(node->data) : 0);
  auto work = [bytes = node != nullptr ? std::optional(node->data) : std::nullopt, before,
               id = id_](const StopFlag&) -> std::optional<Reassignment> {
    const Result<ResourceState> ideal = bytes ? decode_as<ResourceState>(*bytes) : ResourceState();
    return ideal ? std::optional(reassign(*ideal, id, std::move(*before))) : std::nullopt;
  };
  auto outcome = co_await runtime_.offload(effort, never, std::move(work));
  if (!outcome) {
    co_return false;
  }
  if (!*outcome) {
    runtime_.log(LogLevel::warning, fmt::format("Ignoring {}, which cannot be read", path));
  }
  auto [wanted, changed, dropped] =
      (*std::move(outcome)).value_or(Reassignment{.wanted = std::move(*before)});
  if (!changed.empty()) {
    mirror_.watch(paths_.schema(raw_table_name(table)), 0);
    mirror_.watch(paths_.table_config(table), 0);
  }
  for (std::string& segment : changed) {
    mirror_.watch(paths_.segment(table, segment), 0);
    to_hand_over_.insert({table, std::move(segment)});
  }
  for (std::string& segment : dropped) {
    mirror_.unwatch(paths_.segment(table, segment));
    to_hand_over_.insert({table, std::move(segment)});
  }
  if (wanted.empty()) {
    assigned_.erase(table);
  } else {
    assigned_[table] = std::move(wanted);
  }
  co_return true;
}

void Membership::read_schema(const std::string& name) {
  const auto record = mirrored_record<SchemaRecord>(mirror_, paths_.schema(name));
  // A schema that cannot be read leaves the previous one in force.
  if (Result<Schema> schema = parse_schema(record ? record->json : "")) {
    segment_manager_.set_schema(name, std::make_shared<const Schema>(std::move(*schema)));
  } else if (mirror_.find(paths_.schema(name)) == nullptr) {
    segment_manager_.set_schema(name, nullptr);
  }
}

void Membership::hand_over(const SegmentKey& key) {
  const auto table = assigned_.find(key.table);
  if (table == assigned_.end() || !table->second.contains(key.segment)) {
    segment_manager_.assign(key, std::nullopt);
    return;
  }
  const std::string path = paths_.segment(key.table, key.segment);
  const ZkNode* node = mirror_.find(path);
  segment_manager_.assign(
      key, ReplicaTarget{is_enabled_ ? table->second[key.segment] : ReplicaState::offline,
                         mirrored_record<SegmentMetadata>(mirror_, path),
                         node == nullptr ? 0 : node->stat.czxid});
}

void Membership::report_soon() {
  has_changes_ = true;
  changed_.notify();
}

Task<> Membership::report() {
  for (bool is_first = true;; is_first = false) {
    while (!std::exchange(has_changes_, false) || segment_manager_.is_starting()) {
      if (co_await changed_.wait() == Wake::cancelled) {
        co_return;
      }
    }
    for (auto& [table, segments] : segment_manager_.take_changed_states()) {
      participant_.set_states(table, std::move(segments));
    }
    // The server joins only now, so that the controller never sees it live without the segments on
    // its disk.
    if (is_first) {
      tasks_.spawn(join());
    }
  }
}

Task<> Membership::join() {
  participant_.start();
  has_joined_ = co_await participant_.wait_until_published(never);
}

Task<bool> Membership::announce_shutdown() {
  participant_.begin_shutdown();
  co_return has_joined_&& session_.is_connected() &&
      co_await participant_.wait_until_published(runtime_.now() + 1s);
}

Task<> Membership::leave() {
  co_await tasks_.stop();
  co_await session_.close();
}

}  // namespace cuvee::fakes
