#include "broker/catalog/cluster_watcher.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/catalog/snapshot_builder.h"

namespace cuvee {

ClusterWatcher::ClusterWatcher(ZkSession& session, const std::string& cluster, Prepare prepare,
                               std::size_t small_segments_max)
    : runtime_(session.runtime()),
      session_(session),
      builder_(std::make_unique<SnapshotBuilder>(session, cluster, small_segments_max)),
      prepare_(std::move(prepare)),
      snapshot_(std::make_shared<ClusterSnapshot>(builder_->draft())),
      scope_(runtime_) {
  scope_.spawn(follow());
}

ClusterWatcher::~ClusterWatcher() = default;

void ClusterWatcher::need_segment_times(const TableNames& tables) {
  builder_->need_segment_times(tables);
}

Instant ClusterWatcher::available_until() const {
  if (!current_until_) {
    return {};
  }
  return std::min(builder_->current_at(), *current_until_) + session_.settings().timeout;
}

Task<> ClusterWatcher::follow() {
  const Duration timeout = session_.settings().timeout;
  bool was_available = false;
  while (const Result<bool> was_busy = co_await refresh()) {
    if (std::exchange(was_available, is_available()) != is_available()) {
      runtime_.mark({was_available ? EventKind::catalog_available : EventKind::catalog_unavailable,
                     snapshot_->name});
      changed_.notify();
    }
    // A late reply can make the cluster available again with no news from the mirror.
    Instant deadline = was_available    ? available_until()
                       : is_caught_up() ? runtime_.now() + 1s
                                        : never;
    if (whole_since_ && builder_->held_since() != never) {
      deadline = std::min(deadline, builder_->held_since() + timeout);
    }
    if (!*was_busy && co_await builder_->changed().wait(deadline) == Wake::cancelled) {
      co_return;
    }
  }
}

bool ClusterWatcher::can_read() {
  if (!builder_->is_whole()) {
    return false;
  }
  if (std::string obstacle = builder_->find_obstacle(); obstacle != obstacle_) {
    obstacle_ = std::move(obstacle);
    if (!obstacle_.empty()) {
      runtime_.log(LogLevel::warning,
                   fmt::format("Cluster '{}' cannot be read: {}", snapshot_->name, obstacle_));
    }
  }
  return obstacle_.empty();
}

Task<Result<bool>> ClusterWatcher::refresh() {
  // The mirror moves on as soon as its changes are taken, and the snapshot only when it has them.
  const bool was_caught_up = is_caught_up();
  if (was_caught_up) {
    current_until_ = builder_->current_at();
  }
  if (!can_read()) {
    whole_since_.reset();
    if (has_been_read()) {
      co_return false;
    }
    // Records are decoded as they come, so that the bytes of a large cluster are never all held.
    co_return co_await builder_->absorb_changes();
  }
  // One reading of the clock serves both, or a table held from the start would seem to be later.
  const Instant now = runtime_.now();
  whole_since_ = whole_since_.value_or(now);
  CUVEE_CO_ASSIGN(const SnapshotBuilder::Progress progress,
                  co_await builder_->advance(is_available(), was_caught_up, now));
  // A table that was being read again just then is missing from the draft, or out of date in it.
  const bool catches_up = !was_caught_up && builder_->held_since() > *whole_since_;
  const bool publishes = catches_up || (progress.has_changes && has_been_read());
  if (publishes) {
    auto next = std::make_shared<const ClusterSnapshot>(builder_->draft());
    if (next->has_had_upsert_table) {
      // Stale routes of an upsert table lose keys, so age() must count the lag of a ZooKeeper
      // member too.
      co_await session_.keep_in_sync();
    }
    if (prepare_) {
      co_await prepare_(next);
    }
    snapshot_ = std::move(next);
    runtime_.mark({EventKind::catalog_snapshot, snapshot_->name});
    changed_.notify();
  }
  if (was_caught_up || catches_up) {
    current_until_ = never;
  }
  co_return progress.was_busy || publishes;
}

}  // namespace cuvee
