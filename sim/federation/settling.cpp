#include "sim/federation/settling.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/protocol/instance.h"
#include "broker/protocol/segment_metadata.h"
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

/// By segment: the ids of the servers that a broker must know to serve it.
using Serving = Broker::Replicas;

/// The error says which server is behind.
Result<Serving> check_servers(Federation& federation, const Change& change,
                              const ResourceState& ideal) {
  const FakeCluster& cluster = federation.clusters().at(change.cluster);
  Serving serving;
  for (const auto& [id, name] : running_servers(federation, change.cluster)) {
    const auto config = read_stored<InstanceConfig>(cluster, cluster.paths.instance_config(id));
    if (!config || !config->is_routable()) {
      continue;
    }
    const auto loaded = federation.server(name)->loaded_segments(change.table);
    for (const auto& [segment, replicas] : ideal.partitions) {
      const fakes::SegmentKey key{change.table, segment};
      if ((!change.segment.empty() && segment != change.segment) ||
          !is_serving(ideal.state_of(segment, id)) || federation.holds_offline(name, key)) {
        continue;
      }
      const auto metadata =
          read_stored<SegmentMetadata>(cluster, cluster.paths.segment(change.table, segment));
      const auto copy = loaded.find(segment);
      if (copy == loaded.end() || (metadata && metadata->crc && copy->second != *metadata->crc)) {
        return invalid(fmt::format("{} has not loaded {}", name, segment));
      }
      serving[segment].push_back(id);
    }
  }
  return serving;
}

/// The first segment that the broker routes wrongly; empty if there is none.
std::string misrouted(Broker::Replicas routes, const Serving& serving, const ResourceState& ideal,
                      const std::set<std::string, std::less<>>& hidden) {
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

}  // namespace

std::string unsettled(Federation& federation, const Change& change) {
  const FakeCluster& cluster = federation.clusters().at(change.cluster);
  const auto ideal = read_stored<ResourceState>(cluster, cluster.paths.ideal_state(change.table));
  if (!ideal || !ideal->enabled) {
    return {};
  }
  if (change.segment.empty() && fakes::is_rebalancing(*ideal)) {
    return fmt::format("the old replicas of {} have not left", change.table);
  }
  const Result<Serving> serving = check_servers(federation, change, *ideal);
  if (!serving) {
    return serving.error().message;
  }
  const auto hidden = read_stored<Lineage>(cluster, cluster.paths.lineage(change.table))
                          .value_or(Lineage{})
                          .hidden_segments();
  for (const std::string& broker : brokers_in_reach(federation, change.cluster)) {
    const auto routes = federation.broker(broker)->replicas(change.cluster, change.table);
    if (!routes && federation.broker_config(broker).policy == Policy::pinot) {
      continue;  // It may have given up on that cluster for good.
    }
    const std::string behind = routes ? misrouted(*routes, *serving, *ideal, hidden) : change.table;
    if (!behind.empty()) {
      return fmt::format("{} has not seen the change to {}", broker, behind);
    }
  }
  return {};
}

bool still_routes_offline(Federation& federation, const Change& change) {
  auto servers = running_servers(federation, change.cluster);
  std::erase_if(servers, [&](const auto& server) {
    return !federation.reaches_zookeeper(server.second, change.cluster);
  });
  for (const std::string& broker : brokers_in_reach(federation, change.cluster)) {
    const auto routes = federation.broker(broker)->replicas(change.cluster, change.table);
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

Duration news_time(Federation& federation, const std::string& cluster) {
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
