#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "broker/catalog/snapshot.h"
#include "broker/routing/server.h"

namespace cuvee {

enum class RoutingPolicy { balanced, replica_group, strict_replica_group };

/// Pinot's name, such as "replicaGroup".
[[nodiscard]] std::string_view to_string(RoutingPolicy policy);

/// How a server knows the segments of one partition of an upsert table. Either field may be empty.
struct UpsertPartition {
  std::string number_in_names;
  std::string id;  ///< The `$partitionId` of the segments whose names hold no partition.
};

/// Segments that are asked of one server together: one segment, a partition, or some segments of a
/// large table that have the same servers.
struct RouteUnit {
  std::vector<std::string> segments;
  /// The servers that serve all of the segments, as positions in TableRoutes::servers. There is at
  /// least one.
  std::vector<std::size_t> servers;
  /// The new segments of an upsert partition that a server may hold before the view says so. They
  /// replace rows of the others, so a server that has them must read them.
  std::vector<std::string> optional_segments = {};
  UpsertPartition partition = {};
};

struct SegmentIndex;

/// The routing table of one physical table: which servers can be asked for which segments. It is
/// built from a snapshot, cached by RouteCache and shared by queries, which prune it and then
/// assign its units to servers. Each segment that queries should see is in one unit, or is
/// unavailable.
struct TableRoutes {
  TableSnapshotPtr table;
  RoutingPolicy policy = RoutingPolicy::balanced;
  std::vector<ServerEndpoint> servers;
  std::vector<RouteUnit> units;
  /// The segments that no server serves, sorted. They include segments that are still loading.
  std::vector<std::string> unavailable;
  /// The new segments that are assigned to a live server which takes queries. Sorted.
  std::vector<std::string> loadable;
  /// The latest end time among the routed segments that have rows.
  std::optional<std::int64_t> end_time_ms;
  /// How many routed segments are not known to be empty.
  std::size_t segments_with_rows = 0;
  /// The number of rows in the routed segments, by their metadata.
  double estimated_rows = 0;
  /// Every server that was looked up, with what was found.
  NameMap<std::shared_ptr<const InstanceConfig>> instances;
  /// Whether each server that was looked up for a new segment was live.
  NameMap<bool> liveness;
  /// The index for pruning. It holds positions in `units` and `unavailable`, so code that changes
  /// either must drop it.
  std::shared_ptr<const SegmentIndex> index;

  /// Whether an unavailable segment is on its way, and so no loss.
  [[nodiscard]] bool is_loading(std::string_view segment, Instant now) const;
};

/// Counts the segments in units and the unavailable ones.
[[nodiscard]] std::size_t count_segments(const TableRoutes& routes);

using TableRoutesPtr = std::shared_ptr<const TableRoutes>;

[[nodiscard]] TableRoutes make_routes(const ClusterSnapshot& cluster,
                                      const TableSnapshotPtr& table);

/// The routes that each server of the ideal state would have if it were alone with the table, by
/// its id. Segments that have no server at all are under "". None has an index, since a copy that
/// has drifted does not obey the segment's metadata.
[[nodiscard]] NameMap<TableRoutesPtr> make_routes_by_server(const ClusterSnapshot& cluster,
                                                            const TableSnapshotPtr& table);

}  // namespace cuvee
