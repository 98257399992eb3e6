#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "broker/routing/table_routes.h"
#include "broker/runtime/runtime.h"

namespace cuvee {

/// One cluster's routes, each kept until its table or one of its servers changes. Those of a small
/// or dropped table also go once they have lain unused while many others were made.
class RouteCache {
 public:
  /// `table` must be one of the cluster's.
  [[nodiscard]] TableRoutesPtr routes(const ClusterSnapshotPtr& cluster,
                                      const TableSnapshotPtr& table);
  /// The result of make_routes_by_server(), which is made when first asked for, and from then on
  /// with the table's other routes.
  [[nodiscard]] NameMap<TableRoutesPtr> routes_by_server(const ClusterSnapshotPtr& cluster,
                                                         const TableSnapshotPtr& table);
  /// Makes the routes of the large tables off the loop, before any query has that snapshot.
  Task<> prepare(Runtime& runtime, ClusterSnapshotPtr cluster);

 private:
  /// The routes for one state of a table and its servers.
  struct Routes {
    TableRoutesPtr whole;
    std::optional<NameMap<TableRoutesPtr>> by_server = {};
  };
  struct Entry {
    Routes routes;
    std::weak_ptr<const ClusterSnapshot> checked_against;
    /// What prepare() replaced, for the queries that still have the snapshot before.
    Routes previous;
    std::size_t last_used = 0;  ///< The count of evictions at that time.
  };

  Routes& find(const ClusterSnapshotPtr& cluster, const TableSnapshotPtr& table);
  void evict_unused(const ClusterSnapshot& cluster);

  NameMap<Entry> entries_;
  std::size_t evictions_ = 0;
  std::size_t segments_since_eviction_ = 0;
};

}  // namespace cuvee
