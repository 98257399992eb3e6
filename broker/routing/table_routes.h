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

/// How a server knows the segments of one partition of an upsert table. Either may be empty.
struct UpsertPartition {
  std::string number_in_names;
  std::string id;  ///< The `$partitionId` of those whose names do not say.
};

/// Segments that are asked of one server together: one segment, a partition, or some segments of a
/// large table that have the same servers.
struct RouteUnit {
  std::vector<std::string> segments;
  /// Those that serve all of them, as positions in TableRoutes::servers. Never empty.
  std::vector<std::size_t> servers;
  /// Of an upsert partition: new segments that a server may hold before the view says so. They
  /// replace rows of the others, so a server that has them must read them.
  std::vector<std::string> optional_segments = {};
  UpsertPartition partition = {};
};

struct SegmentIndex;

/// Where one physical table can be read. Each segment that queries should see is in one unit, or
/// is unavailable.
struct TableRoutes {
  TableSnapshotPtr table;
  RoutingPolicy policy = RoutingPolicy::balanced;
  std::vector<ServerEndpoint> servers;
  std::vector<RouteUnit> units;
  /// Sorted. Those that are still loading are among them.
  std::vector<std::string> unavailable;
  /// The new segments that are assigned to a live server which takes queries. Sorted.
  std::vector<std::string> loadable;
  /// The latest end time among the routed segments that have rows.
  std::optional<std::int64_t> end_time_ms;
  /// How many routed segments are not known to be empty.
  std::size_t segments_with_rows = 0;
  /// In the routed segments, by their metadata.
  double estimated_rows = 0;
  /// Every server that was looked up, with what was found.
  NameMap<std::shared_ptr<const InstanceConfig>> instances;
  /// Whether each server that was looked up for a new segment was live.
  NameMap<bool> liveness;
  /// See pruning.h. It holds positions in `units` and `unavailable`: whoever changes those drops
  /// it.
  std::shared_ptr<const SegmentIndex> index;

  /// Whether an unavailable segment is on its way, and so no loss.
  [[nodiscard]] bool is_loading(std::string_view segment, Instant now) const;
};

/// Those in units, and those that are unavailable.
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
