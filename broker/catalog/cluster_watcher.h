#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "broker/catalog/snapshot.h"
#include "broker/zookeeper/zookeeper_session.h"

namespace cuvee {

class SnapshotBuilder;

/// Follows one cluster through ZooKeeper for as long as it lives, and publishes what it reads as
/// immutable snapshots. A query takes one snapshot, and so sees each table at one moment. The
/// watcher also knows how old that snapshot may be, which decides whether the cluster counts as
/// available. It writes nothing. The session must outlive it.
class ClusterWatcher {
 public:
  /// A hook that is awaited before each snapshot is published.
  using Prepare = std::function<Task<>(ClusterSnapshotPtr)>;

  /// In a cluster of up to `small_segments_max` segments, all metadata is followed. Where routing
  /// does not need it, it still gives joins and system.segments their counts of rows.
  ClusterWatcher(ZkSession& session, const std::string& cluster, Prepare prepare = {},
                 std::size_t small_segments_max = SIZE_MAX);
  ClusterWatcher(const ClusterWatcher&) = delete;
  ClusterWatcher& operator=(const ClusterWatcher&) = delete;
  ~ClusterWatcher();

  /// The latest snapshot. Never null, but empty until has_been_read().
  [[nodiscard]] const ClusterSnapshotPtr& snapshot() const { return snapshot_; }
  /// Whether the state has ever been read whole. A cluster that ZooKeeper does not have, or whose
  /// listings it refuses, is not read: it is never taken as empty.
  [[nodiscard]] bool has_been_read() const { return current_until_.has_value(); }
  /// Whether the snapshot is known to have been current within the session timeout.
  [[nodiscard]] bool is_available() const { return runtime_.now() < available_until(); }
  /// How long ago the snapshot was last known to be current. Requires is_available().
  [[nodiscard]] Duration age() const {
    return runtime_.now() - (available_until() - session_.settings().timeout);
  }
  /// Follows the segment metadata of these tables, which another cluster's logical tables need for
  /// their time boundaries. The tables replace any that were named before.
  void need_segment_times(const TableNames& tables);
  /// Notified after each new snapshot, and when is_available() changes.
  [[nodiscard]] Signal& changed() { return changed_; }

 private:
  Task<> follow();
  /// Brings the snapshot up to date. Says whether there were changes to work on, during which news
  /// of more may have been missed.
  Task<Result<bool>> refresh();
  [[nodiscard]] bool can_read();
  [[nodiscard]] bool is_caught_up() const { return current_until_ == never; }
  [[nodiscard]] Instant available_until() const;

  Runtime& runtime_;
  ZkSession& session_;
  std::unique_ptr<SnapshotBuilder> builder_;
  Prepare prepare_;
  ClusterSnapshotPtr snapshot_;
  /// When the snapshot was last known to be current, or `never` while it is as current as the
  /// mirror.
  std::optional<Instant> current_until_;
  std::optional<Instant> whole_since_;  ///< When the mirror was first whole in this session.
  std::string obstacle_;                ///< Why the cluster cannot be read, as last logged.
  Signal changed_;
  Scope scope_;
};

}  // namespace cuvee
