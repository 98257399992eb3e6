#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>

#include "broker/protocol/broker_assignment.h"
#include "broker/protocol/cluster_paths.h"
#include "broker/protocol/instance.h"
#include "broker/protocol/resource_state.h"
#include "broker/runtime/zookeeper_mirror.h"

namespace cuvee {

/// Keeps one instance registered in a cluster as a Helix participant, through lost connections and
/// new sessions: its config, its current states, and then its live instance, in that order, so that
/// a controller never sees it live and empty. A config that is already stored keeps its tags and
/// whether it is enabled. A new broker without tags gets those that its cluster gives to such.
///
/// A broker has nothing to add: it joins its tenant's tables in brokerResource, reports each table
/// that it is given as online, and clears its messages. A server reports with set_states().
///
/// To leave, close the session or call leave().
class Participant {
 public:
  /// Writes nothing before start(). The session must outlive it.
  Participant(ZkSession& session, ClusterPaths paths, InstanceConfig config);

  /// A broker's `on_assigned` is called with what the cluster gives it, first and at each change,
  /// before the cluster is told that the broker serves it.
  void start(std::function<void(BrokerAssignment)> on_assigned = {});
  /// Stops for good, and removes the live instance while the session goes on. It tries until it
  /// has done so or is cancelled.
  Task<> leave();
  /// All that it now holds of one resource. Changes that come faster than they can be written are
  /// written as one.
  void set_states(const std::string& resource, NameMap<ReplicaState> partitions);
  /// Sets shutdownInProgress, which takes a server out of brokers' routes.
  void begin_shutdown();

  /// Whether it is live in the present session, and all that was set has been written.
  [[nodiscard]] bool is_published() const;
  /// False if the deadline or a cancel comes first.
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
  ZkMirror mirror_;  ///< Its signal also stands for any change to this object.
  NameMap<NameMap<ReplicaState>> wanted_;
  std::set<std::string> unwritten_;  ///< Resources whose states have changed.
  std::set<std::string> stored_;     ///< Those that have a znode in the session `prepared_`.
  std::int64_t prepared_ = 0;        ///< The session that has a folder for current states.
  std::int64_t live_ = 0;            ///< The session that the live instance names.
  /// Whether the stored config has had tags. An empty list there is then the controller's wish.
  bool was_tagged_ = false;
  bool config_written_ = false;
  bool claim_in_doubt_ = false;
  bool writing_ = false;
  bool has_tables_to_join_ = false;
  Scope tasks_;
};

}  // namespace cuvee
