#pragma once

#include <memory>
#include <string>
#include <vector>

#include "broker/catalog/segment_mirror.h"
#include "broker/catalog/snapshot_draft.h"

namespace cuvee {

/// Mirrors a cluster's records, and turns their changes into snapshots off the loop, so that a
/// large table stalls no query. It holds a table back while a fired watch on one of its records
/// awaits the re-read. While one of its tasks runs, call none of the others, nor any after one was
/// cancelled.
class SnapshotBuilder {
 public:
  /// A table that is held back for the session's timeout gets a problem.
  SnapshotBuilder(ZkSession& session, const std::string& cluster, std::size_t small_segments_max);

  /// Notified when there may be work.
  [[nodiscard]] Signal& changed() { return mirror_.changed(); }
  /// Whether every record has been read at least once in this session.
  [[nodiscard]] bool is_whole() const { return mirror_.is_whole() && segments_.is_whole(); }
  /// The changes taken so far hold all that ZooKeeper had at this time.
  [[nodiscard]] Instant current_at() const;
  /// Says why the mirror does not show the cluster, or is empty if it does. Requires is_whole().
  [[nodiscard]] std::string find_obstacle() const;
  /// See ClusterWatcher::need_segment_times().
  void need_segment_times(const TableNames& tables);

  /// Decodes the records that have changed, and publishes no table. Says whether there were any.
  Task<Result<bool>> absorb_changes();
  struct Progress {
    bool was_busy = false;
    bool has_changes = false;  ///< Whether draft() has changed.
  };
  /// Absorbs the changes, and puts the tables that are settled in draft(). Requires is_whole(). See
  /// find_new_segments() for `saw_changes`. `is_served` says that queries use the last snapshot. A
  /// table that must wait is held since `now` at the latest.
  Task<Result<Progress>> advance(bool saw_changes, bool is_served, Instant now);
  [[nodiscard]] const ClusterSnapshot& draft() const { return draft_->snapshot(); }
  /// Since when the table that has waited longest has been held back, or `never`.
  [[nodiscard]] Instant held_since() const;

 private:
  ZnodeChanges take_changes(Instant since);
  Task<Status> absorb(ZnodeChanges znodes);
  std::vector<std::string> choose_segments(Instant since, bool saw_changes);
  Task<Status> await_segments(std::vector<std::string> tables);
  Task<Result<bool>> publish(std::vector<TablePublication> publications);
  [[nodiscard]] bool is_table_settled(const std::string& name) const;

  Runtime& runtime_;
  ClusterPaths paths_;
  ZkMirror mirror_;
  SegmentMirror segments_;
  std::size_t small_segments_max_;
  Duration hold_max_;
  std::vector<std::string> listings_;  ///< The watched parents.
  NameMap<Instant> held_;  ///< Tables whose records have changed since they were published.
  TableNames timed_for_others_;
  /// The tables for which the builder must choose again which segments to follow.
  TableNames undecided_;
  std::shared_ptr<SnapshotDraft> draft_;
};

}  // namespace cuvee
