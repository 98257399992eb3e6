#include "broker/catalog/snapshot_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "broker/runtime/probe.h"

namespace cuvee {

SnapshotBuilder::SnapshotBuilder(Runtime& runtime, ZkMirror& mirror, const std::string& cluster,
                                 Duration hold_max)
    : runtime_(runtime),
      mirror_(mirror),
      paths_(cluster),
      hold_max_(hold_max),
      listings_{paths_.ideal_state(),     paths_.external_view(), paths_.table_config(),
                paths_.schema(),          paths_.lineage(),       paths_.segment(),
                paths_.instance_config(), paths_.live_instance(), paths_.logical_table(),
                paths_.database_config()},
      draft_(std::make_shared<SnapshotDraft>(cluster)) {
  for (const std::string& path : listings_) {
    mirror_.watch(path, path == paths_.segment() ? 2 : 1);
  }
  mirror_.watch(paths_.cluster_config(), 0);
  mirror_.watch(ApplicationQuotas::path(paths_), 0);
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

std::optional<CatalogChanges> SnapshotBuilder::take_changes(bool saw_changes) {
  CatalogChanges changes{.now = runtime_.now()};
  // A table that is being served is as old as the last moment at which it was known to be current.
  const Instant holding_from = saw_changes ? mirror_.current_at() : changes.now;
  for (const std::string& path : mirror_.take_changes()) {
    const ZkNode* node = mirror_.find(path);
    changes.znodes.emplace_back(path, node != nullptr ? std::optional(*node) : std::nullopt);
    for (std::string& table : draft_->tables_of(path)) {
      held_.try_emplace(std::move(table), holding_from);
    }
  }
  for (auto held = held_.begin(); held != held_.end();) {
    if (is_table_settled(held->first)) {
      changes.publications.push_back({.table = held->first, .saw_change = saw_changes});
      held = held_.erase(held);
      continue;
    }
    CUVEE_PROBE("catalog.table_held_back");
    if (held->second <= changes.now - hold_max_) {
      changes.publications.push_back({.table = held->first, .is_settled = false});
      held->second = never;
    }
    ++held;
  }
  if (changes.znodes.empty() && changes.publications.empty()) {
    return std::nullopt;
  }
  return changes;
}

Task<Result<bool>> SnapshotBuilder::apply(CatalogChanges changes) {
  const std::size_t effort = draft_->effort_of(changes);
  auto work = [draft = draft_, changes = std::move(changes)](const StopFlag& /*stop*/) {
    return draft->apply(changes);
  };
  CUVEE_CO_ASSIGN(const SnapshotDraft::Outcome outcome,
                  co_await runtime_.offload(effort, never, std::move(work)));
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
                 paths_.schema(raw_table_name(name)), paths_.lineage(name), paths_.segment(name),
                 paths_.instance_config()},
      [this](const std::string& path) { return mirror_.is_settled(path); });
}

}  // namespace cuvee
