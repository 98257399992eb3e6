#include "broker/routing/route_cache.h"

#include <algorithm>
#include <utility>

namespace cuvee {
namespace {

/// Routes take about 400 bytes a segment, and those of a small table are quick to make again.
constexpr std::size_t segments_between_evictions = 16'000;

bool routes_hold(const TableRoutesPtr& routes, const ClusterSnapshot& cluster) {
  return routes && cluster.tables.find(routes->table->name) == routes->table &&
         std::ranges::all_of(routes->instances,
                             [&](const auto& instance) {
                               return cluster.instances.find(instance.first) == instance.second;
                             }) &&
         std::ranges::all_of(routes->liveness, [&](const auto& server) {
           return (cluster.live_instances.find(server.first) != nullptr) == server.second;
         });
}

}  // namespace

TableRoutesPtr RouteCache::routes(const ClusterSnapshotPtr& cluster,
                                  const TableSnapshotPtr& table) {
  return find(cluster, table).whole;
}

NameMap<TableRoutesPtr> RouteCache::routes_by_server(const ClusterSnapshotPtr& cluster,
                                                     const TableSnapshotPtr& table) {
  Routes& routes = find(cluster, table);
  if (!routes.by_server) {
    routes.by_server = make_routes_by_server(*cluster, table);
  }
  return *routes.by_server;
}

RouteCache::Routes& RouteCache::find(const ClusterSnapshotPtr& cluster,
                                     const TableSnapshotPtr& table) {
  if (segments_since_eviction_ > segments_between_evictions) {
    evict_unused(*cluster);
  }
  Entry& entry = entries_[table->name];
  entry.last_used = evictions_;
  if (entry.checked_against.lock() != cluster) {
    if (routes_hold(entry.previous.whole, *cluster)) {
      return entry.previous;
    }
    if (!routes_hold(entry.routes.whole, *cluster)) {
      entry.routes = {std::make_shared<const TableRoutes>(make_routes(*cluster, table))};
      segments_since_eviction_ += 1 + table->ideal_state->size();
    }
    entry.checked_against = cluster;
  }
  return entry.routes;
}

void RouteCache::evict_unused(const ClusterSnapshot& cluster) {
  std::erase_if(entries_, [&](const auto& entry) {
    return entry.second.last_used < evictions_ && !cluster.large_tables.contains(entry.first);
  });
  ++evictions_;
  segments_since_eviction_ = 0;
}

Task<> RouteCache::prepare(Runtime& runtime, ClusterSnapshotPtr cluster) {
  for (const std::string& name : cluster->large_tables) {
    const TableSnapshotPtr table = cluster->tables.find(name);
    if (!table->problem.empty() || routes_hold(entries_[name].routes.whole, *cluster)) {
      continue;
    }
    // Freeing a large table takes long too.
    auto work = [cluster, table, is_split = entries_[name].routes.by_server.has_value(),
                 old = std::exchange(entries_[name].previous, {})](const StopFlag&) mutable {
      old = {};
      return Routes{
          std::make_shared<const TableRoutes>(make_routes(*cluster, table)),
          is_split ? std::optional(make_routes_by_server(*cluster, table)) : std::nullopt};
    };
    const auto made = co_await runtime.offload(table->ideal_state->size(), never, std::move(work));
    if (!made) {
      co_return;
    }
    Entry& entry = entries_[name];
    entry = {.routes = *made, .previous = std::move(entry.routes)};
    segments_since_eviction_ += table->ideal_state->size();
  }
}

}  // namespace cuvee
