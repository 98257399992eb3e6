#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "broker/protocol/cluster_paths.h"
#include "broker/runtime/zookeeper_mirror.h"
#include "fakes/server/holdings.h"

namespace cuvee::fakes {

/// A server's part in Helix. It reads its assignments from the ideal states, where a real one is
/// sent messages, and writes its instance config, its live instance and its current states.
class ServerParticipant {
 public:
  /// The settings and the holdings must outlive it.
  ServerParticipant(Runtime& runtime, const ServerSettings& settings, Duration session_timeout,
                    Holdings& holdings);

  /// Has the current states written again, if they have changed.
  void report_soon();
  /// Whether it has registered since it started.
  [[nodiscard]] bool has_joined() const { return registered_session_ != 0; }
  /// Sets shutdownInProgress, and says whether that was written within a second.
  Task<bool> announce_shutdown();
  /// Ends the session, and with it the live instance.
  Task<> leave();

 private:
  Task<> follow();
  void read_instance_config();
  void read_ideal_state(const std::string& table);
  void read_schema(const std::string& name);
  void hand_over(const SegmentKey& key);

  Task<> report();
  // Each says whether all its writes were made.
  Task<bool> publish();
  Task<bool> write_instance_config(Instant deadline);
  Task<bool> write_current_states(std::string session);
  Task<bool> go_live(std::string session);

  Runtime& runtime_;
  const ServerSettings& settings_;
  Holdings& holdings_;
  ClusterPaths paths_;
  std::string id_;
  ZkSession session_;
  ZkMirror mirror_;

  /// By table and segment: what the ideal states ask of this server.
  NameMap<NameMap<ReplicaState>> assigned_;
  std::set<SegmentKey> to_hand_over_;
  bool is_enabled_ = true;
  bool is_shutting_down_ = false;

  /// By table, in `written_session_`. Absent where a write may or may not have been made.
  NameMap<std::optional<NameMap<ReplicaState>>> written_;
  std::int64_t written_session_ = 0;
  std::int64_t registered_session_ = 0;
  bool has_news_ = false;
  Signal news_;
  Scope tasks_;
};

}  // namespace cuvee::fakes
