#pragma once

#include <optional>
#include <vector>

#include "broker/routing/query_route.h"

// Turns the physical tables that a name stands for into the members of a route, and its losses.

namespace cuvee {

/// One cluster's copy of a physical table.
struct TableCopy {
  const ClusterView* cluster;
  TableSnapshotPtr table;
};

/// Each copy becomes a member of the route, or a loss.
[[nodiscard]] QueryStatus add_copies(const std::vector<TableCopy>& copies, const NamedTable& named,
                                     bool is_hybrid, Instant now, QueryRoute& route);
/// Gives the member's RoutedMember::unavailable: its segments that no replica serves or will soon.
[[nodiscard]] std::optional<Loss> report_unavailable(const RoutedMember& member,
                                                     const NamedTable& named, Instant now);
/// The 410 of a table that has a `problem`.
[[nodiscard]] Loss unroutable(const ClusterView& cluster, const TableSnapshot& table);

}  // namespace cuvee
