#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>

#include "broker/helix/broker_assignment.h"
#include "broker/helix/cluster_paths.h"
#include "broker/helix/instance.h"
#include "broker/helix/resource_state.h"
#include "broker/zookeeper/zookeeper_mirror.h"

namespace cuvee {

/// Keeps one instance registered in a cluster as a Helix participant, through lost connections and
/// new sessions. It writes the instance's config, its current states and then its live instance, in
/// that order, so that a controller never sees it live and empty. A config that is already stored
/// keeps its tags and whether it is enabled. A new broker without tags gets its cluster's default
/// tags.
///
/// For a broker, this class does everything: it joins the tenant's tables in brokerResource,
/// reports each table that it is given as online, and clears Helix's messages. A server reports
/// with set_states().
///
/// To leave the cluster, close the session or call leave().
class Participant {
 public:
  /// Nothing is written before start(). `session` must outlive the participant.
  Participant(ZkSession& session, ClusterPaths paths, InstanceConfig config);

  /// Starts registering. For a broker, `on_assigned` is called with its assignment at first and at
  /// each change, before the cluster is told that the broker serves those tables.
  void start(std::function<void(BrokerAssignment)> on_assigned = {});
  /// Stops for good, and removes the live instance while the session goes on. It retries until it
  /// succeeds or is cancelled.
  Task<> leave();
  /// Reports all the partitions of `resource` that the instance now holds. Changes that come faster
  /// than they can be written are merged.
  void set_states(const std::string& resource, NameMap<ReplicaState> partitions);
  /// Sets shutdownInProgress, which takes a server out of brokers' routes.
  void begin_shutdown();

  /// Whether the instance is live in the present session, and all that was set has been written.
  [[nodiscard]] bool is_published() const;
  /// Waits until is_published(). Returns false if the deadline or a cancel comes first.
  Task<bool> wait_until_published(Instant deadline);

 private:
  Task<> keep_registered();
  Task<ZkCode> publish();
  Task<ZkCode> prepare_session();
  Task<ZkCode> write_config();
  Task<ZkCode> choose_first_tags();
  Task<ZkCode> write_states();
  Task<ZkCode> go_live();
  Task<ZkCode> remove_live_instance();
  Task<ZkCode> join_tables();
  Task<Result<bool, ZkCode>> is_of_tenant(std::string table, InstanceConfig broker);
  Task<> follow_broker_resource(std::function<void(BrokerAssignment)> on_assigned);

  ZkSession& session_;
  ClusterPaths paths_;
  InstanceConfig config_;
  ZkMirror mirror_;  ///< The mirror's signal is also notified of any change to this object.
  NameMap<NameMap<ReplicaState>> wanted_;
  std::set<std::string> unwritten_;  ///< Resources whose states have changed.
  std::set<std::string> stored_;  ///< The resources that have a znode in the session `prepared_`.
  std::int64_t prepared_ = 0;     ///< The session that has a folder for current states.
  std::int64_t live_ = 0;         ///< The session that the live instance names.
  /// Whether the stored config has ever had tags. If so, an empty list there means that the
  /// controller has removed them.
  bool was_tagged_ = false;
  bool config_written_ = false;
  bool claim_in_doubt_ = false;
  bool writing_ = false;
  bool has_tables_to_join_ = false;
  Scope tasks_;
};

}  // namespace cuvee
