#pragma once

#include <set>
#include <string>

#include "broker/helix/cluster_paths.h"
#include "broker/helix/participant.h"
#include "broker/zookeeper/zookeeper_mirror.h"
#include "fakes/server/segment_manager.h"

namespace cuvee::fakes {

/// Connects a server to Helix. It reads the server's assignments from the ideal states, whereas a
/// real server is sent messages. It hands them to the SegmentManager, and reports the resulting
/// current states.
class Membership {
 public:
  /// `segment_manager` must outlive the membership.
  Membership(Runtime& runtime, const ServerSettings& settings, Duration session_timeout,
             SegmentManager& segment_manager);

  /// Schedules a write of the current states, if they have changed.
  void report_soon();
  /// Whether the server has registered since it started.
  [[nodiscard]] bool has_joined() const { return has_joined_; }
  /// Sets shutdownInProgress, and returns whether that was written within a second.
  Task<bool> announce_shutdown();
  /// Ends the session, and with it the live instance.
  Task<> leave();

 private:
  Task<> follow();
  void read_instance_config();
  /// Returns false if the task is cancelled.
  Task<bool> read_ideal_state(std::string table);
  Task<bool> read_changes();
  void read_schema(const std::string& name);
  void hand_over(const SegmentKey& key);

  Task<> report();
  Task<> join();

  Runtime& runtime_;
  SegmentManager& segment_manager_;
  ClusterPaths paths_;
  std::string id_;
  ZkSession session_;
  ZkMirror mirror_;
  Participant participant_;

  /// The states that the ideal states ask of this server, by table and segment.
  NameMap<NameMap<ReplicaState>> assigned_;
  std::set<SegmentKey> to_hand_over_;
  bool is_enabled_ = true;

  bool has_joined_ = false;
  bool has_changes_ = false;
  Signal changed_;
  Scope tasks_;
};

}  // namespace cuvee::fakes
