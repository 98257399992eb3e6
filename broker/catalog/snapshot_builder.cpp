#include "broker/catalog/snapshot_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "broker/base/probe.h"

namespace cuvee {
namespace {

/// How long all tables may wait for the metadata of the segments that one has just gained.
constexpr Duration new_metadata_wait_max = 1s;

}  // namespace

SnapshotBuilder::SnapshotBuilder(ZkSession& session, const std::string& cluster,
                                 std::size_t small_segments_max)
    : runtime_(session.runtime()),
      paths_(cluster),
      mirror_(session),
      segments_(session, paths_, mirror_.changed()),
      small_segments_max_(small_segments_max),
      hold_max_(session.settings().timeout),
      listings_{paths_.ideal_state(),   paths_.external_view(), paths_.table_config(),
                paths_.schema(),        paths_.lineage(),       paths_.instance_config(),
                paths_.live_instance(), paths_.logical_table(), paths_.database_config()},
      draft_(std::make_shared<SnapshotDraft>(cluster)) {
  for (const std::string& path : listings_) {
    mirror_.watch(path, 1);
  }
  mirror_.watch(paths_.cluster_config(), 0);
  mirror_.watch(ApplicationQuotas::path(paths_), 0);
}

Instant SnapshotBuilder::current_at() const {
  return std::min(mirror_.current_at(), segments_.current_at());
}

std::string SnapshotBuilder::find_obstacle() const {
  bool exists = mirror_.find(paths_.cluster_config()) != nullptr;
  for (const std::string& path : listings_) {
    const ZkNode* node = mirror_.find(path);
    if (std::string refusal = refusal_of(path, node); !refusal.empty()) {
      return refusal;
    }
    exists = exists || node != nullptr;
  }
  return exists ? "" : fmt::format("its ZooKeeper has no cluster at {}", paths_.root());
}

void SnapshotBuilder::need_segment_times(const TableNames& tables) {
  undecided_.insert(timed_for_others_.begin(), timed_for_others_.end());
  undecided_.insert(tables.begin(), tables.end());
  timed_for_others_ = tables;
  changed().notify();
}

Task<Result<bool>> SnapshotBuilder::absorb_changes() {
  ZnodeChanges znodes = take_changes(runtime_.now());
  const bool has_work = !znodes.empty();
  CUVEE_CO_TRY(co_await absorb(std::move(znodes)));
  co_return has_work;
}

Task<Result<SnapshotBuilder::Progress>> SnapshotBuilder::advance(bool saw_changes, bool is_served,
                                                                 Instant now) {
  // A table that is being served is as old as the last moment at which it was known to be current.
  // If that is so long ago that the cluster is unavailable, the cluster starts afresh, and the
  // table is flagged until it has been read.
  const Instant known = std::min(current_at(), now);
  const Instant since = saw_changes ? known : now;
  ZnodeChanges znodes = take_changes(is_served ? known : since);
  const bool has_work = !znodes.empty() || !undecided_.empty();
  // The records that were just taken are of one moment, whatever the mirror hears from now on.
  NameMap<std::uint64_t> absences_of_settled;
  for (const auto& [table, held_since] : held_) {
    if (is_table_settled(table)) {
      absences_of_settled.emplace(table, segments_.absences(table));
    }
  }
  CUVEE_CO_TRY(co_await absorb(std::move(znodes)));
  CUVEE_CO_TRY(co_await await_segments(choose_segments(since, saw_changes)));

  std::vector<TablePublication> publications;
  for (auto held = held_.begin(); held != held_.end();) {
    const std::string& table = held->first;
    // Metadata that has gone meanwhile may belong to a later ideal state than the one in hand.
    const auto settled = absences_of_settled.find(table);
    if (settled != absences_of_settled.end() && segments_.is_settled(table) &&
        settled->second == segments_.absences(table)) {
      publications.push_back({.table = table,
                              .saw_change = saw_changes,
                              .summaries = segments_.summaries(table),
                              .problem = segments_.problem(table)});
      held = held_.erase(held);
      continue;
    }
    CUVEE_PROBE("catalog.table_held_back");
    if (held->second <= runtime_.now() - hold_max_) {
      publications.push_back(
          {.table = table, .problem = "its records change faster than they can be read"});
      held->second = never;
    }
    ++held;
  }
  const bool was_busy = has_work || !publications.empty();
  CUVEE_CO_ASSIGN(const bool has_changes, co_await publish(std::move(publications)));
  co_return Progress{.was_busy = was_busy, .has_changes = has_changes};
}

ZnodeChanges SnapshotBuilder::take_changes(Instant since) {
  ZnodeChanges znodes;
  for (const std::string& path : mirror_.take_changes()) {
    znodes.emplace_back(path, mirror_.take_node(path));
    for (const std::string& table : draft_->tables_of(path)) {
      held_.try_emplace(table, since);
      undecided_.insert(table);
      undecided_.insert(with_table_type(table, TableType::offline));
    }
  }
  for (const std::string& table : segments_.take_changes()) {
    held_.try_emplace(table, since);
  }
  return znodes;
}

Task<Status> SnapshotBuilder::absorb(ZnodeChanges znodes) {
  if (znodes.empty()) {
    co_return {};
  }
  const std::shared_ptr<const TableNames> timed_before = draft().boundary_tables;
  const std::size_t effort = SnapshotDraft::effort_of(znodes);
  auto work = [draft = draft_, znodes = std::move(znodes)](const StopFlag& /*stop*/) mutable {
    draft->absorb(std::move(znodes));
    return draft->snapshot().boundary_tables;
  };
  CUVEE_CO_ASSIGN(const auto timed, co_await runtime_.offload(effort, never, std::move(work)));
  if (timed != timed_before) {
    std::ranges::set_symmetric_difference(*timed, *timed_before,
                                          std::inserter(undecided_, undecided_.end()));
  }
  co_return {};
}

/// Gives the tables that were settled until they gained segments just now.
std::vector<std::string> SnapshotBuilder::choose_segments(Instant since, bool saw_changes) {
  const bool is_small = draft_->segment_count() <= small_segments_max_;
  std::vector<std::string> grown;
  for (const std::string& table : std::exchange(undecided_, {})) {
    const bool was_followed = segments_.follows(table);
    std::shared_ptr<const SegmentStates> segments = draft_->ideal_state_of(table);
    if (!segments ||
        !(is_small || timed_for_others_.contains(table) || draft_->needs_metadata(table))) {
      segments_.drop(table);
    } else {
      const bool was_settled = segments_.is_settled(table);
      segments_.follow(table, std::move(segments), was_followed ? since : never, !saw_changes);
      if (was_followed && was_settled && !segments_.is_settled(table)) {
        grown.push_back(table);
      }
    }
    if (was_followed != segments_.follows(table)) {
      held_.try_emplace(table, since);
    }
  }
  return grown;
}

/// Without this wait, a table that gains a segment in every round would never be published.
Task<Status> SnapshotBuilder::await_segments(std::vector<std::string> tables) {
  const Instant deadline = runtime_.now() + new_metadata_wait_max;
  for (const std::string& table : tables) {
    while (!segments_.is_settled(table) && runtime_.now() < deadline) {
      if (co_await changed().wait(deadline) == Wake::cancelled) {
        co_return to_error(Wake::cancelled);
      }
    }
  }
  co_return {};
}

Task<Result<bool>> SnapshotBuilder::publish(std::vector<TablePublication> publications) {
  if (!publications.empty()) {
    const std::size_t effort = draft_->effort_of(publications);
    auto work = [draft = draft_, publications = std::move(publications),
                 now = runtime_.now()](const StopFlag& /*stop*/) {
      for (const TablePublication& publication : publications) {
        draft->publish_table(publication, now);
      }
      return true;
    };
    CUVEE_CO_TRY(co_await runtime_.offload(effort, never, std::move(work)));
  }
  const SnapshotDraft::Outcome outcome = draft_->take_outcome();
  for (const std::string& problem : outcome.problems) {
    runtime_.log(LogLevel::warning, fmt::format("Cluster '{}': {}", paths_.cluster(), problem));
  }
  co_return outcome.has_changed;
}

Instant SnapshotBuilder::held_since() const {
  Instant earliest = never;
  for (const auto& [table, since] : held_) {
    earliest = std::min(earliest, since);
  }
  return earliest;
}

bool SnapshotBuilder::is_table_settled(const std::string& name) const {
  if (mirror_.is_settled()) {
    return true;
  }
  // Instances count too, so that a view does not name a server that is still being read.
  return std::ranges::all_of(
      std::array{paths_.ideal_state(name), paths_.external_view(name), paths_.table_config(name),
                 paths_.schema(raw_table_name(name)), paths_.lineage(name),
                 paths_.instance_config(), paths_.live_instance()},
      [this](const std::string& path) { return mirror_.is_settled(path); });
}

}  // namespace cuvee
