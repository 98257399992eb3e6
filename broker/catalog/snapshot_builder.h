#pragma once

#include <memory>
#include <string>
#include <vector>

#include "broker/catalog/snapshot_draft.h"

namespace cuvee {

/// Turns a mirror's changes into snapshots, off the loop, so that a large table stalls no query. It
/// holds a table back while a fired watch on one of its records awaits the re-read.
class SnapshotBuilder {
 public:
  /// Sets the mirror's watches. A table that is held back for `hold_max` gets a problem.
  SnapshotBuilder(Runtime& runtime, ZkMirror& mirror, const std::string& cluster,
                  Duration hold_max);

  /// Why the mirror, which must be whole, does not show the cluster; or empty.
  [[nodiscard]] std::string find_obstacle() const;
  /// Nothing if there is no work. See find_new_segments() for `saw_changes`.
  [[nodiscard]] std::optional<CatalogChanges> take_changes(bool saw_changes);
  /// Says whether draft() has changed. Call nothing else meanwhile, or after it was cancelled.
  Task<Result<bool>> apply(CatalogChanges changes);
  [[nodiscard]] const ClusterSnapshot& draft() const { return draft_->snapshot(); }
  /// Since when the table that has waited longest has been held back, or `never`.
  [[nodiscard]] Instant held_since() const;

 private:
  [[nodiscard]] bool is_table_settled(const std::string& name) const;

  Runtime& runtime_;
  ZkMirror& mirror_;
  ClusterPaths paths_;
  Duration hold_max_;
  std::vector<std::string> listings_;  ///< The watched parents.
  NameMap<Instant> held_;  ///< Tables whose records have changed since they were published.
  std::shared_ptr<SnapshotDraft> draft_;
};

}  // namespace cuvee
