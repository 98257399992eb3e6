#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "broker/helix/broker_assignment.h"
#include "broker/routing/habits.h"
#include "broker/routing/loss.h"
#include "broker/routing/route_cache.h"
#include "broker/routing/table_lookup.h"
#include "broker/routing/time_boundary.h"

namespace cuvee {

/// One cluster as a query sees it: a snapshot of its catalog, and whether it can be reached.
struct ClusterView {
  std::string name;
  ClusterSnapshotPtr snapshot;
  bool is_available = true;
  std::shared_ptr<RouteCache> cache = std::make_shared<RouteCache>();
  /// If set, only the tables that this earlier snapshot has are members of logical tables.
  ClusterSnapshotPtr discovered = {};
  /// How long ago the snapshot was last known to be current; zero if it is unavailable.
  Duration age = {};
};

/// Every cluster as one query sees it, from its beginning to its end.
struct FederationView {
  ClusterView local;
  std::vector<ClusterView> remotes = {};
  Instant now = {};
  Habits habits = {};
};

/// One physical table of one cluster that a query reads.
struct RoutedMember {
  std::string cluster;
  TableRoutesPtr routes;
  std::optional<Expression> time_filter = {};
  /// The 305 for its segments that have no replica. It matters only if its rows could match.
  std::optional<Loss> unavailable = {};
  /// Set under cluster() and clusterAllReplicas().
  std::optional<std::int32_t> shard_number = {};
};

/// The result of routing one table name: the physical tables to read in each cluster, and what is
/// already known to be missing. Servers are chosen later, when each member's units are assigned.
struct QueryRoute {
  /// Null if the table's columns are not known. Then `losses` says why.
  std::shared_ptr<const Schema> schema;
  std::shared_ptr<const LogicalTableSnapshot> logical;  ///< Null for any other kind of table.
  std::optional<std::int64_t> timeout_ms;
  std::vector<RoutedMember> members;
  /// Everything that the route leaves out, except for RoutedMember::unavailable and
  /// missing_clusters().
  std::vector<Loss> losses;
};

/// Routes a physical, hybrid or logical table. Fails if the query is to be refused whole.
/// `across_clusters` is the option enableMultiClusterRouting.
[[nodiscard]] QueryResult<QueryRoute> route_table(const FederationView& federation,
                                                  const NamedTable& table,
                                                  const BrokerAssignment& assignment,
                                                  bool across_clusters);

/// The unavailable clusters that every answer about the table must report, with a 510.
[[nodiscard]] std::vector<Loss> missing_clusters(const FederationView& federation,
                                                 const NamedTable& table, bool across_clusters);

// The steps that route_table() shares with the routing of cluster().

/// Routes a table in one cluster, which must have at least one of its halves. A null `assignment`
/// admits every table.
[[nodiscard]] QueryResult<QueryRoute> route_physical(const ClusterView& cluster,
                                                     const NamedTable& named,
                                                     const BrokerAssignment* assignment,
                                                     Instant now);
/// Fails with 410 unless the broker serves that table, which is a logical one or has its type.
[[nodiscard]] QueryStatus check_tenant(const ClusterSnapshot& cluster, const std::string& table,
                                       const std::string& tenant,
                                       const BrokerAssignment& assignment);
/// The loss, reported as a 510, of a cluster that is not connected. `cluster` must be one of the
/// federation's own views.
[[nodiscard]] Loss not_connected(const FederationView& federation, const ClusterView& cluster);

}  // namespace cuvee
