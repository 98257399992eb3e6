#include "broker/catalog/cluster_watcher.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/catalog/snapshot_builder.h"

namespace cuvee {

ClusterWatcher::ClusterWatcher(ZkSession& session, const std::string& cluster)
    : runtime_(session.runtime()),
      session_(session),
      mirror_(session),
      builder_(std::make_unique<SnapshotBuilder>(runtime_, mirror_, cluster,
                                                 session.settings().timeout)),
      snapshot_(std::make_shared<ClusterSnapshot>(builder_->draft())),
      scope_(runtime_) {
  scope_.spawn(follow());
}

ClusterWatcher::~ClusterWatcher() = default;

Instant ClusterWatcher::available_until() const {
  const std::optional<Instant> current_at = caught_up_ ? mirror_.current_at() : current_at_;
  return current_at ? *current_at + session_.settings().timeout : Instant{};
}

Task<> ClusterWatcher::follow() {
  const Duration timeout = session_.settings().timeout;
  bool was_available = false;
  Instant deadline = never;
  while (co_await mirror_.changed().wait(deadline) != Wake::cancelled) {
    refresh();
    if (std::exchange(was_available, is_available()) != is_available()) {
      runtime_.mark(was_available ? "catalog.available" : "catalog.unavailable", snapshot_->name);
      changed_.notify();
    }
    // A late reply can make the cluster available again with no news from the mirror.
    deadline = was_available ? available_until() : caught_up_ ? runtime_.now() + 1s : never;
    if (whole_since_ && builder_->held_since() != never) {
      deadline = std::min(deadline, builder_->held_since() + timeout);
    }
  }
}

void ClusterWatcher::refresh() {
  if (!mirror_.is_whole()) {
    fall_behind();
    return;
  }
  if (std::string obstacle = builder_->find_obstacle(); obstacle != obstacle_) {
    obstacle_ = std::move(obstacle);
    if (!obstacle_.empty()) {
      runtime_.log(LogLevel::warning,
                   fmt::format("Cluster '{}' cannot be read: {}", snapshot_->name, obstacle_));
    }
  }
  if (!obstacle_.empty()) {
    fall_behind();
    return;
  }
  whole_since_ = whole_since_.value_or(runtime_.now());
  bool has_news = builder_->update(is_available());
  // A table that was being read again just then is not in the draft yet, or is in it as of old.
  if (!caught_up_ && builder_->held_since() > *whole_since_) {
    caught_up_ = has_news = true;
    current_at_ = session_.last_reply();
  }
  if (has_news && has_been_read()) {
    snapshot_ = std::make_shared<ClusterSnapshot>(builder_->draft());
    runtime_.mark("catalog.snapshot", snapshot_->name);
    changed_.notify();
  }
}

void ClusterWatcher::fall_behind() {
  whole_since_.reset();
  if (std::exchange(caught_up_, false)) {
    current_at_ = mirror_.current_at();
  }
}

}  // namespace cuvee
