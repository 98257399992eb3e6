#include "broker/routing/table_copies.h"

#include <fmt/format.h>

#include "broker/base/probe.h"
#include "broker/routing/hybrid_cut.h"

namespace cuvee {
namespace {

constexpr std::size_t segments_named_max = 10;

TableType type_of(const RoutedMember& member) {
  return table_type_of(member.routes->table->name).value_or(TableType::offline);
}

/// Old routes give an old answer, except on an upsert table. Its servers hide the rows that a new
/// segment replaces, but read that segment unasked only for a while: after that, keys go missing.
std::optional<QueryError> report_unheard_segments(const ClusterView& cluster,
                                                  const TableSnapshot& table) {
  constexpr std::int64_t transit_ms = 2000;
  constexpr std::int64_t healthy_age_ms_max = 7000;  // A ZooKeeper is asked every five seconds.
  const std::int64_t age_ms = to_milliseconds(cluster.age);
  if (!table.config->is_upsert || age_ms <= healthy_age_ms_max ||
      age_ms + transit_ms <= table.config->new_segment_tracking_ms()) {
    return std::nullopt;
  }
  CUVEE_PROBE("route.upsert_unheard");
  return QueryError{
      ErrorCode::segment_unavailable,
      fmt::format("Upsert table {} may lack the keys of new segments: the state of cluster '{}' "
                  "was last known to be current {} s ago",
                  table.name, cluster.name, age_ms / 1000)};
}

}  // namespace

QueryStatus add_copies(const std::vector<TableCopy>& copies, const NamedTable& named,
                       bool is_hybrid, Instant now, QueryRoute& route) {
  for (const auto& [cluster, table, sets_boundary] : copies) {
    if (!table->problem.empty()) {
      CUVEE_PROBE("route.unreadable_table");
      route.errors.push_back(unroutable(*cluster, *table));
    } else if (!table->ideal_state->enabled) {
      CUVEE_PROBE("route.disabled_table");
      route.errors.push_back(!named.logical && copies.size() == 1
                                 ? named_error(ErrorCode::table_is_disabled)
                                 : QueryError{ErrorCode::table_is_disabled,
                                              fmt::format("{} Table is disabled in cluster '{}'",
                                                          table->name, cluster->name)});
    } else if (is_hybrid && sets_boundary && !table->summaries &&
               table_type_of(table->name) == TableType::offline) {
      CUVEE_PROBE("route.segment_times_unread");
      route.errors.push_back(
          {ErrorCode::segment_unavailable,
           fmt::format("Table {} of cluster '{}' is left out, because it has just become half of a "
                       "hybrid table and the times of its segments are still being read",
                       table->name, cluster->name)});
    } else {
      RoutedMember member{cluster->name, cluster->cache->routes(cluster->snapshot, table)};
      member.unavailable = report_unavailable(member, named, now);
      if (std::optional<QueryError> unheard = report_unheard_segments(*cluster, *table)) {
        route.errors.push_back(*std::move(unheard));
      }
      route.members.push_back(std::move(member));
    }
  }
  return is_hybrid ? cut_hybrid(named, route) : QueryStatus();
}

std::optional<QueryError> report_unavailable(const RoutedMember& member, const NamedTable& named,
                                             Instant now) {
  const TableRoutes& routes = *member.routes;
  std::size_t count = 0;
  std::vector<std::string_view> sample;
  for (const std::string& segment : routes.unavailable) {
    if (routes.is_loading(segment, now)) {
      CUVEE_PROBE("route.new_segment_left_out");
    } else if (++count <= segments_named_max) {
      sample.push_back(segment);
    }
  }
  if (count == 0) {
    return std::nullopt;
  }
  return QueryError{
      ErrorCode::segment_unavailable,
      fmt::format("{} segments unavailable{}: [{}], with routing policy: {} [{}]{}", count,
                  count > sample.size() ? fmt::format(", sampling {}", sample.size()) : "",
                  fmt::join(sample, ", "), to_string(routes.policy),
                  type_of(member) == TableType::offline ? "offline" : "realtime",
                  named.logical ? fmt::format(", in table {} of cluster '{}'", routes.table->name,
                                              member.cluster)
                                : "")};
}

QueryError unroutable(const ClusterView& cluster, const TableSnapshot& table) {
  return {ErrorCode::broker_resource_missing,
          fmt::format("Table {} of cluster '{}' cannot be routed: {}", table.name, cluster.name,
                      table.problem)};
}

}  // namespace cuvee
