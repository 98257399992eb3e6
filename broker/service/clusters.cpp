#include "broker/service/clusters.h"

#include <fmt/format.h>

#include "broker/base/probe.h"

namespace cuvee {
namespace {

constexpr Duration remotes_wait_max = 5s;
constexpr Duration pinots_discovery_period = 10s;
/// At a round trip of 80 ms, this many allow 50,000 reads a second.
constexpr std::size_t zookeeper_reads_in_flight_max = 4096;

}  // namespace

FollowedCluster::FollowedCluster(Runtime& runtime, ClusterAddress address,
                                 const BrokerConfig& config,
                                 std::function<void(const ClusterSnapshot&)> before_snapshot)
    : address_(std::move(address)),
      session_(runtime, {.address = *parse_zookeeper_address(address_.zookeeper),
                         .timeout = config.session_timeout,
                         .in_flight_max = zookeeper_reads_in_flight_max}),
      watcher_(
          session_, address_.name,
          [this, &runtime, tell = std::move(before_snapshot)](ClusterSnapshotPtr next) {
            if (tell) {
              tell(*next);
            }
            return cache_->prepare(runtime, std::move(next));
          },
          config.small_cluster_segments_max) {}

ClusterView FollowedCluster::view() const {
  const bool is_available = watcher_.is_available();
  return {.name = address_.name,
          .snapshot = watcher_.snapshot(),
          .is_available = is_available,
          .cache = cache_,
          .age = is_available ? watcher_.age() : Duration{}};
}

Task<bool> FollowedCluster::wait_until_available(bool wanted, Instant deadline) {
  while (watcher_.is_available() != wanted) {
    if (co_await watcher_.changed().wait(deadline) != Wake::notified) {
      co_return false;
    }
  }
  co_return true;
}

Clusters::Clusters(Runtime& runtime, const BrokerConfig& config)
    : runtime_(runtime),
      habits_(habits_of(config.policy)),
      local_(runtime, config.local, config,
             [this](const ClusterSnapshot& next) { share_boundary_tables(next); }),
      tasks_(runtime) {}

Task<> Clusters::connect_remotes(BrokerConfig config) {
  tasks_.spawn(log_changes(local_, true));
  if (!config.is_multi_cluster) {
    co_return;
  }
  const auto log = [this](LogLevel level, const std::string& text) {
    runtime_.log(level, "[multi-cluster] " + text);
  };
  std::vector<std::string> names;
  for (const ClusterAddress& remote : config.remotes) {
    remotes_.emplace_back(runtime_, remote, config).need_segment_times(*boundary_tables_);
    names.push_back(remote.name);
  }
  if (names.empty()) {
    log(LogLevel::info, "No remote cluster configured - multi-cluster mode disabled");
    co_return;
  }
  log(LogLevel::info, fmt::format("Configured remote cluster names: [{}]", fmt::join(names, ", ")));
  log(LogLevel::info, "Starting multi-cluster broker");

  const Instant deadline = runtime_.now() + remotes_wait_max;
  for (FollowedCluster& remote : remotes_) {
    co_await remote.wait_until_available(true, deadline);
  }
  std::vector<std::string> connected;
  std::vector<std::string> unavailable;
  for (FollowedCluster& remote : remotes_) {
    const bool is_available = remote.view().is_available;
    (is_available ? connected : unavailable).push_back(remote.address().name);
    if (is_available) {
      log_connected(remote);
    } else {
      CUVEE_PROBE("broker.starts_without_remote");
      log(LogLevel::error, fmt::format("Failed to connect to cluster '{}' at ZK: {}",
                                       remote.address().name, remote.address().zookeeper));
    }
    if (!habits_.fixes_clusters_at_start) {
      tasks_.spawn(log_changes(remote, is_available));
    } else if (is_available) {
      discovered_[remote.address().name] = remote.view().snapshot;
    }
  }
  if (!discovered_.empty()) {
    tasks_.spawn(discover_tables());
  }
  log(LogLevel::info, fmt::format("Connected to {}/{} remote clusters: [{}]", connected.size(),
                                  names.size(), fmt::join(connected, ", ")));
  if (!unavailable.empty()) {
    log(LogLevel::warning,
        fmt::format("The following clusters are unavailable: [{}]", fmt::join(unavailable, ", ")));
  }
  log(LogLevel::info, "Multi-cluster broker started successfully");
}

FederationView Clusters::view() const {
  FederationView federation{.local = local_.view(), .now = runtime_.now(), .habits = habits_};
  for (const FollowedCluster& remote : remotes_) {
    federation.remotes.push_back(remote.view());
  }
  if (habits_.fixes_clusters_at_start) {
    // Pinot settles once which clusters it has. With no remote, it forgets that it should have any.
    federation.local.is_available = true;
    federation.local.age = {};
    for (ClusterView& remote : federation.remotes) {
      const auto found = discovered_.find(remote.name);
      remote.is_available = found != discovered_.end();
      remote.age = {};
      remote.discovered = remote.is_available ? found->second : nullptr;
    }
    if (discovered_.empty()) {
      federation.remotes.clear();
    }
  }
  return federation;
}

void Clusters::share_boundary_tables(const ClusterSnapshot& local) {
  if (std::exchange(boundary_tables_, local.boundary_tables) != local.boundary_tables) {
    for (FollowedCluster& remote : remotes_) {
      remote.need_segment_times(*boundary_tables_);
    }
  }
}

Task<> Clusters::discover_tables() {
  while (co_await runtime_.sleep(pinots_discovery_period)) {
    for (const FollowedCluster& remote : remotes_) {
      if (const auto found = discovered_.find(remote.address().name); found != discovered_.end()) {
        found->second = remote.view().snapshot;
      }
    }
  }
}

Task<> Clusters::close() {
  co_await tasks_.stop();
  Scope closing(runtime_);
  closing.spawn(local_.session().close());
  for (FollowedCluster& remote : remotes_) {
    closing.spawn(remote.session().close());
  }
  co_await closing.join();
}

Task<> Clusters::log_changes(FollowedCluster& cluster, bool is_available) {
  const ClusterAddress& address = cluster.address();
  while (co_await cluster.wait_until_available(!is_available, never)) {
    is_available = !is_available;
    runtime_.mark({is_available ? EventKind::cluster_available : EventKind::cluster_unavailable,
                   address.name});
    if (is_available) {
      log_connected(cluster);
    } else {
      runtime_.log(LogLevel::warning,
                   fmt::format("{}Cluster '{}' is unavailable: its ZooKeeper at {} has been silent "
                               "for the session timeout",
                               &cluster == &local_ ? "" : "[multi-cluster] ", address.name,
                               address.zookeeper));
    }
  }
}

void Clusters::log_connected(const FollowedCluster& cluster) {
  runtime_.log(
      LogLevel::info,
      fmt::format("{} cluster '{}' at ZK: {}",
                  &cluster == &local_ ? "Connected to" : "[multi-cluster] Connected to remote",
                  cluster.address().name, cluster.address().zookeeper));
}

}  // namespace cuvee
