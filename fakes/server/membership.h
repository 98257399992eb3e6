#pragma once

#include <set>
#include <string>

#include "broker/protocol/cluster_paths.h"
#include "broker/protocol/participant.h"
#include "broker/runtime/zookeeper_mirror.h"
#include "fakes/server/holdings.h"

namespace cuvee::fakes {

/// A server's part in Helix. It reads its assignments from the ideal states, where a real one is
/// sent messages, hands them to the holdings, and reports what comes of them.
class Membership {
 public:
  /// The holdings must outlive it.
  Membership(Runtime& runtime, const ServerSettings& settings, Duration session_timeout,
             Holdings& holdings);

  /// Has the current states written again, if they have changed.
  void report_soon();
  /// Whether it has registered since it started.
  [[nodiscard]] bool has_joined() const { return has_joined_; }
  /// Sets shutdownInProgress, and says whether that was written within a second.
  Task<bool> announce_shutdown();
  /// Ends the session, and with it the live instance.
  Task<> leave();

 private:
  Task<> follow();
  void read_instance_config();
  /// False if cancelled.
  Task<bool> read_ideal_state(std::string table);
  Task<bool> read_changes();
  void read_schema(const std::string& name);
  void hand_over(const SegmentKey& key);

  Task<> report();
  Task<> join();

  Runtime& runtime_;
  Holdings& holdings_;
  ClusterPaths paths_;
  std::string id_;
  ZkSession session_;
  ZkMirror mirror_;
  Participant participant_;

  /// By table and segment: what the ideal states ask of this server.
  NameMap<NameMap<ReplicaState>> assigned_;
  std::set<SegmentKey> to_hand_over_;
  bool is_enabled_ = true;

  bool has_joined_ = false;
  bool has_news_ = false;
  Signal news_;
  Scope tasks_;
};

}  // namespace cuvee::fakes
