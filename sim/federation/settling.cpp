#include "sim/federation/settling.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/helix/instance.h"
#include "broker/helix/record_work.h"
#include "broker/helix/segment_metadata.h"
#include "fakes/controller/assignment.h"

namespace cuvee::sim {
namespace {

std::vector<std::string> brokers_in_reach(const Federation& federation,
                                          const std::string& cluster) {
  std::vector<std::string> brokers;
  for (const Roster::Member& member : federation.roster().members()) {
    if (member.role != Role::broker || !federation.reaches_zookeeper(member.name, cluster) ||
        !federation.broker(member.name)->is_ready()) {
      continue;
    }
    const BrokerConfig& config = federation.broker_config(member.name);
    if (member.cluster == cluster ||
        (config.is_multi_cluster &&
         std::ranges::count(config.remotes, cluster, &ClusterAddress::name) > 0)) {
      brokers.push_back(member.name);
    }
  }
  return brokers;
}

/// The names of the cluster's running servers, by instance id.
std::map<std::string, std::string> running_servers(const Federation& federation,
                                                   const std::string& cluster) {
  std::map<std::string, std::string> servers;
  for (const Roster::Member& member : federation.roster().members()) {
    if (member.role == Role::server && member.cluster == cluster &&
        federation.is_running(member.name)) {
      servers[federation.instance_id(member.name)] = member.name;
    }
  }
  return servers;
}

/// For each segment, the ids of the servers that a broker must know to serve it.
using ServedReplicas = Broker::Replicas;

/// Checks that the servers have taken the change. The error says which server is behind.
Result<ServedReplicas> check_servers(Federation& federation, const Change& change,
                                     const ResourceState& ideal) {
  const FakeCluster& cluster = federation.clusters().at(change.cluster);
  ServedReplicas serving;
  for (const auto& [id, name] : running_servers(federation, change.cluster)) {
    std::optional<bool> is_routable;
    for (const auto& [segment, replicas] : ideal.partitions) {
      const fakes::SegmentKey key{change.table, segment};
      if (!is_serving(ideal.state_of(segment, id)) || federation.holds_offline(name, key)) {
        continue;
      }
      if (!is_routable) {
        const auto config = read_stored<InstanceConfig>(cluster, cluster.paths.instance_config(id));
        is_routable = config && config->is_routable();
      }
      if (!*is_routable) {
        break;
      }
      const std::optional<std::int64_t> crc = federation.server(name)->served_crc(key);
      const auto metadata =
          crc ? read_stored<SegmentMetadata>(cluster, cluster.paths.segment(change.table, segment))
              : std::nullopt;
      if (!crc || (metadata && metadata->crc && metadata->crc != crc)) {
        return invalid(fmt::format("{} has not loaded {}", name, segment));
      }
      serving[segment].push_back(id);
    }
  }
  return serving;
}

/// The first segment that the broker routes wrongly; empty if there is none.
std::string misrouted(Broker::Replicas routes, const ServedReplicas& serving,
                      const ResourceState& ideal, const Broker::Segments& hidden) {
  for (const auto& [segment, servers] : serving) {
    if (!hidden.contains(segment) && !std::ranges::includes(routes[segment], servers)) {
      return segment;
    }
  }
  for (const auto& [segment, servers] : routes) {
    const auto has_left = [&](const std::string& id) {
      return hidden.contains(segment) || !is_serving(ideal.state_of(segment, id));
    };
    if (std::ranges::any_of(servers, has_left)) {
      return segment;
    }
  }
  return {};
}

/// A change to one segment is judged by that segment alone, and by those that it may have replaced.
Broker::Segments focus_of(const Change& change, Broker::Segments hidden = {}) {
  if (change.segment.empty()) {
    return {};
  }
  hidden.insert(change.segment);
  return hidden;
}

/// Reads the ideal state, cut down to the change's segment if it has one. Gives nothing if the
/// znode is missing or broken.
Task<Result<std::optional<ResourceState>>> read_ideal_state(Federation& federation,
                                                            const Change& change) {
  const FakeCluster& cluster = federation.clusters().at(change.cluster);
  std::string bytes = cluster.ensemble.get(cluster.paths.ideal_state(change.table)).value_or("");
  const std::size_t effort = effort_to_decode(bytes);
  auto work = [bytes = std::move(bytes), segment = change.segment](const StopFlag&) {
    Result<ResourceState> ideal = decode_as<ResourceState>(bytes);
    if (ideal && !segment.empty()) {
      auto own = ideal->partitions.extract(segment);
      ideal = ResourceState{.enabled = ideal->enabled};
      ideal->partitions.insert(std::move(own));
    }
    return ideal ? std::optional(*std::move(ideal)) : std::nullopt;
  };
  return federation.testbed().client().offload(effort, never, std::move(work));
}

/// Describes what has yet to happen. The text is empty once the change has settled.
std::string unsettled(Federation& federation, const Change& change, const ResourceState& ideal) {
  const FakeCluster& cluster = federation.clusters().at(change.cluster);
  if (fakes::is_rebalancing(ideal)) {
    return fmt::format("the old replicas of {} have not left", change.table);
  }
  const Result<ServedReplicas> serving = check_servers(federation, change, ideal);
  if (!serving) {
    return serving.error().message;
  }
  const auto hidden = read_stored<Lineage>(cluster, cluster.paths.lineage(change.table))
                          .value_or(Lineage{})
                          .hidden_segments();
  for (const std::string& broker : brokers_in_reach(federation, change.cluster)) {
    auto routes =
        federation.broker(broker)->replicas(change.cluster, change.table, focus_of(change, hidden));
    if (!routes && federation.broker_config(broker).policy == Policy::pinot) {
      continue;  // The broker may have given up on that cluster for good.
    }
    const std::string behind =
        routes ? misrouted(*std::move(routes), *serving, ideal, hidden) : change.table;
    if (!behind.empty()) {
      return fmt::format("{} has not seen the change to {}", broker, behind);
    }
  }
  return {};
}

}  // namespace

Task<Status> await_settling(Federation& federation, Change change, Duration limit) {
  Runtime& client = federation.testbed().client();
  const FakeCluster& cluster = federation.clusters().at(change.cluster);
  const auto last_write = [&, path = cluster.paths.ideal_state(change.table)] {
    return cluster.ensemble.stat(path).value_or(ZkStat()).mzxid;
  };
  const Instant deadline = client.now() + limit;
  std::string pending;
  bool was_rewritten = false;
  do {
    const std::int64_t known_write = last_write();
    CUVEE_CO_ASSIGN(const auto ideal, co_await read_ideal_state(federation, change));
    const auto has_news = [&] {
      pending = ideal && ideal->enabled ? unsettled(federation, change, *ideal) : "";
      return pending.empty() || last_write() != known_write;
    };
    was_rewritten = co_await await_condition(client, has_news, deadline - client.now());
    if (pending.empty()) {
      co_return {};
    }
  } while (was_rewritten && client.now() < deadline);
  co_return Error{Failure::timed_out, fmt::format("after {}, {}", to_string(limit), pending)};
}

bool still_routes_offline(Federation& federation, const Change& change) {
  auto servers = running_servers(federation, change.cluster);
  std::erase_if(servers, [&](const auto& server) {
    return !federation.reaches_zookeeper(server.second, change.cluster);
  });
  for (const std::string& broker : brokers_in_reach(federation, change.cluster)) {
    const auto routes =
        federation.broker(broker)->replicas(change.cluster, change.table, focus_of(change));
    for (const auto& [segment, ids] : routes.value_or(Broker::Replicas{})) {
      if (std::ranges::any_of(ids, [&](const std::string& id) {
            return servers.contains(id) &&
                   federation.holds_offline(servers.at(id), {change.table, segment});
          })) {
        return true;
      }
    }
  }
  return false;
}

Duration propagation_time(Federation& federation, const std::string& cluster) {
  constexpr int trips = 8;
  constexpr Duration work_time = 20ms;
  Duration trip{0};
  for (const std::string& broker : brokers_in_reach(federation, cluster)) {
    const LinkCondition link =
        federation.injector().condition(node_name(cluster, Role::zookeeper), broker);
    trip = std::max(trip, link.latency + link.jitter);
  }
  return std::min<Duration>(trips * trip + work_time, 60s);
}

}  // namespace cuvee::sim
