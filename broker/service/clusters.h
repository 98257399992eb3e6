#pragma once

#include <functional>
#include <list>
#include <memory>

#include "broker/catalog/cluster_watcher.h"
#include "broker/routing/query_route.h"
#include "broker/service/config.h"

namespace cuvee {

/// One cluster that the broker follows from construction on: its ZooKeeper session, its watcher and
/// its cache of routes.
class FollowedCluster {
 public:
  /// The address must be one that read_broker_config has accepted.
  /// `before_snapshot` is told of each snapshot before any query has it.
  FollowedCluster(Runtime& runtime, ClusterAddress address, const BrokerConfig& config,
                  std::function<void(const ClusterSnapshot&)> before_snapshot = {});

  [[nodiscard]] const ClusterAddress& address() const { return address_; }
  [[nodiscard]] ZkSession& session() { return session_; }
  [[nodiscard]] ClusterView view() const;
  void need_segment_times(const TableNames& tables) { watcher_.need_segment_times(tables); }
  /// Waits until the cluster's availability equals `wanted`. False if the deadline or a cancel
  /// comes first.
  Task<bool> wait_until_available(bool wanted, Instant deadline);

 private:
  ClusterAddress address_;
  ZkSession session_;
  std::shared_ptr<RouteCache> cache_ = std::make_shared<RouteCache>();
  ClusterWatcher watcher_;
};

/// The local cluster and its remotes. It gives each query a view of them all, and logs when a
/// cluster is lost or regained.
class Clusters {
 public:
  /// Follows the local cluster alone: the list of remotes may be in its config.
  Clusters(Runtime& runtime, const BrokerConfig& config);

  [[nodiscard]] FollowedCluster& local() { return local_; }
  /// Follows the remotes for ever, and waits a short while for them.
  Task<> connect_remotes(BrokerConfig config);
  [[nodiscard]] FederationView view() const;
  /// Ends the sessions, so that ZooKeeper need not wait for them to expire.
  Task<> close();

 private:
  Task<> log_changes(FollowedCluster& cluster, bool is_available);
  void log_connected(const FollowedCluster& cluster);
  Task<> discover_tables();
  void share_boundary_tables(const ClusterSnapshot& local);

  Runtime& runtime_;
  Habits habits_;
  /// Under Policy::pinot: the remotes that were read at start-up, as they were last looked at.
  NameMap<ClusterSnapshotPtr> discovered_;
  /// The boundary tables of the local cluster's snapshot, as the remotes were last told of them.
  std::shared_ptr<const TableNames> boundary_tables_ = std::make_shared<TableNames>();
  FollowedCluster local_;
  std::list<FollowedCluster> remotes_;
  Scope tasks_;
};

}  // namespace cuvee
