#include "sim/federation/audit.h"

#include <algorithm>

#include "broker/base/text.h"
#include "broker/helix/segment_metadata.h"
#include "sim/federation/declarations.h"

namespace cuvee::sim {
namespace {

Topology topology_of(const Federation& federation, const Scenario& scenario) {
  Topology topology{.clusters = federation.roster().clusters()};
  const NetworkSpec network = scenario.network.with_simulation_defaults();
  topology.latency = std::max(network.local, network.remote).value_or(0s) *
                     (100 + network.jitter_percent.value_or(0)) / 100;
  for (const ClusterSpec& cluster : scenario.clusters) {
    if (to_lower(properties_of(scenario, cluster)["pinot.server.enable.query.cancellation"]) ==
        "true") {
      topology.cancelling_clusters.insert(cluster.name);
    }
  }
  for (const Roster::Member& member : federation.roster().members()) {
    if (member.role == Role::server) {
      topology.server_ids[member.name] = federation.instance_id(member.name);
    }
    if (member.role != Role::broker) {
      continue;
    }
    const BrokerConfig& config = federation.broker_config(member.name);
    BrokerFacts& facts = topology.brokers[member.name];
    facts = {.cluster = member.cluster,
             .session_timeout = config.session_timeout,
             .query_timeout = config.timeout,
             .null_handling = config.null_handling,
             .zone = config.zone,
             .has_pinots_habits = config.policy == Policy::pinot,
             .limits_response_size = config.query_defaults.response_size.is_set()};
    facts.cancels_all_duplicates = config.join && !config.cancels_one_duplicate;
    facts.properties = config.properties;
    facts.has_multi_stage = config.multi_stage;
    facts.limits = {.retries = config.retries,
                    .running_queries = config.running_queries_max,
                    .server_requests = config.server_requests_max,
                    .reply_bytes = config.reply_size_max,
                    .query_bytes = config.query_bytes_max,
                    .join_rows = config.join_rows_max,
                    .window_rows = config.window_rows_max,
                    .response_rows = config.response_limit};
    for (const ClusterAddress& remote : config.remotes) {
      facts.remotes.push_back(remote.name);
    }
    for (const auto& [list, shards] : config.shards.lists) {
      for (const Shard& shard : shards) {
        facts.shard_lists[list].clusters.push_back(shard.cluster);
        facts.shard_lists[list].weights.push_back(shard.weight);
      }
    }
    facts.macros = {config.shards.macros.begin(), config.shards.macros.end()};
    facts.tags = config.tags;
    facts.joins_as = config.join ? config.instance_id : "";
  }
  return topology;
}

Symptom symptom_of(FaultKind kind) {
  using enum FaultKind;
  switch (kind) {
    case partition:
    case cut:
    case isolate:
      return Symptom::silence;
    case refuse:
      return Symptom::refusal;
    case delay:
    case throttle:
      return Symptom::delay;
    case crash:
    case stop:
    case restart:
      return Symptom::down;
    case pause:
      return Symptom::pause;
    case slow:
      return Symptom::slowness;
    case fail:
      return Symptom::errors;
    case garble:
      return Symptom::garbling;
    case offline:
      return Symptom::offline;
    case lag:
      return Symptom::lag;
    case expire:
      return Symptom::expiry;
    case start:
    case skew:
    case heal:
      break;
  }
  return Symptom::none;
}

FaultEffect effect_of(const ActiveFault& active) {
  using enum FaultEffect::Kind;
  constexpr FaultEffect::Kind by_excuse[] = {harmless, outage, late, frozen};
  FaultEffect effect{by_excuse[static_cast<int>(grammar_of(active.fault.kind).excuse)],
                     {active.nodes.begin(), active.nodes.end()}};
  effect.peers = {active.peers.begin(), active.peers.end()};
  effect.symptom = symptom_of(active.fault.kind);
  effect.code = active.fault.code;
  effect.text = to_string(active.fault);
  effect.amount = effect.kind == late ? active.fault.amount + active.fault.jitter : 0s;
  return effect;
}

}  // namespace

Audit::Audit(Federation& federation, const Scenario& scenario)
    : federation_(federation),
      checker_(topology_of(federation, scenario),
               [&world = federation.testbed().world()] { return world.now(); }) {
  for (auto& entry : federation.clusters()) {
    FakeCluster& cluster = entry.second;
    cluster.ensemble.observe([this, &cluster](std::string_view path, const std::string* data) {
      on_znode(cluster, path, data);
    });
  }
  subscription_ = federation.testbed().trace().subscribe(
      [this](const TraceEvent& event) { checker_.on_mark(event.node, event); });
  federation.testbed().trace().give_claims_to(std::bind_front(&Checker::on_claim, &checker_));
  federation.on_faults_changed([this] { on_faults(); });
  federation.testbed().links().set_tap(this);
}

Audit::~Audit() {
  federation_.testbed().links().set_tap(nullptr);
  federation_.testbed().trace().give_claims_to({});
  federation_.on_faults_changed({});
  for (auto& [name, cluster] : federation_.clusters()) {
    cluster.ensemble.observe({});
  }
}

void Audit::on_znode(const FakeCluster& cluster, std::string_view path, const std::string* data) {
  const std::string root = cluster.paths.root() + "/";
  if (!path.starts_with(root)) {
    return;
  }
  path.remove_prefix(root.size());
  const std::string& name = cluster.paths.cluster();
  if (data != nullptr && path.starts_with("PROPERTYSTORE/SEGMENTS/")) {
    const std::vector<std::string> parts = split(path, '/');
    const Result<SegmentMetadata> metadata = decode_as<SegmentMetadata>(*data);
    if (parts.size() == 4 && metadata && metadata->crc) {
      const auto stored = cluster.store->segments.find({parts[2], parts[3], *metadata->crc});
      if (stored != cluster.store->segments.end()) {
        checker_.on_segment({name, parts[2], parts[3], stored->second});
      }
    }
  }
  checker_.on_znode(name, path, data);
}

void Audit::on_faults() {
  std::vector<FaultEffect> in_force;
  for (const ActiveFault& active : federation_.injector().in_force()) {
    in_force.push_back(effect_of(active));
  }
  checker_.on_faults(std::move(in_force));
}

const Audit::Tapped& Audit::tapped(const Connection& connection) {
  const auto [entry, is_new] = tapped_.try_emplace(connection.id);
  if (!is_new || connection.caller == outside_name || connection.callee == outside_name) {
    return entry->second;
  }
  const auto caller = federation_.roster().find(connection.caller);
  const auto callee = federation_.roster().find(connection.callee);
  if (caller && callee && (*caller)->role == Role::broker) {
    entry->second.cluster = (*callee)->cluster;
    if ((*callee)->role == Role::zookeeper) {
      entry->second.kind = Tapped::Kind::zookeeper;
    } else if ((*callee)->role == Role::server &&
               connection.address.port == federation_.address(connection.callee).port) {
      entry->second.kind = Tapped::Kind::queries;
    } else {
      entry->second.kind = Tapped::Kind::calls;
    }
  }
  return entry->second;
}

void Audit::on_sent(const Connection& connection, Direction direction, std::string_view bytes) {
  if (direction == Direction::to_callee && tapped(connection).kind == Tapped::Kind::queries) {
    checker_.on_request_bytes(connection.id, connection.caller, connection.callee, bytes);
  } else if (direction == Direction::to_callee && tapped(connection).kind == Tapped::Kind::calls) {
    checker_.on_call_bytes(connection.caller, connection.callee, bytes);
  }
}

void Audit::on_delivered(const Connection& connection, Direction direction,
                         std::string_view bytes) {
  if (direction != Direction::to_caller) {
    return;
  }
  const Tapped& link = tapped(connection);
  if (link.kind == Tapped::Kind::queries) {
    checker_.on_reply_bytes(connection.id, bytes);
  } else if (link.kind == Tapped::Kind::zookeeper) {
    checker_.on_heard(connection.caller, link.cluster);
  }
}

}  // namespace cuvee::sim
