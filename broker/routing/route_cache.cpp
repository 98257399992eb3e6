#include "broker/routing/route_cache.h"

#include <algorithm>
#include <utility>

namespace cuvee {
namespace {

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
  // Entries of dropped tables are cleared each time the cache doubles, which costs little for each
  // new table.
  if (entries_.size() > 2 * size_after_clearing_) {
    std::erase_if(entries_, [&](const auto& entry) { return !cluster->tables.find(entry.first); });
    size_after_clearing_ = entries_.size();
  }
  Entry& entry = entries_[table->name];
  if (entry.checked_against.lock() != cluster) {
    if (routes_hold(entry.previous.whole, *cluster)) {
      return entry.previous;
    }
    if (!routes_hold(entry.routes.whole, *cluster)) {
      entry.routes = {std::make_shared<const TableRoutes>(make_routes(*cluster, table))};
    }
    entry.checked_against = cluster;
  }
  return entry.routes;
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
  }
}

}  // namespace cuvee
