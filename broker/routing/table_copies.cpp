#include "broker/routing/table_copies.h"

#include <fmt/format.h>

#include "broker/base/probe.h"
#include "broker/routing/hybrid_cut.h"

namespace cuvee {
namespace {

constexpr std::size_t segments_named_max = 10;

Loss::Reach reach_of(const NamedTable& named) {
  if (named.logical) {
    return Loss::Reach::logical_table;
  }
  return named.physical.size() > 1 ? Loss::Reach::hybrid_table : Loss::Reach::sole_table;
}

/// Old routes give an old answer, except on an upsert table. Its servers hide the rows that a new
/// segment replaces, but read that segment unasked only for a while: after that, keys go missing.
std::optional<Loss> report_unheard_segments(const ClusterView& cluster,
                                            const TableSnapshot& table) {
  constexpr std::int64_t transit_ms = 2000;
  constexpr std::int64_t healthy_age_ms_max = 7000;  // A ZooKeeper is asked every five seconds.
  const std::int64_t age_ms = to_milliseconds(cluster.age);
  if (!table.config->is_upsert || age_ms <= healthy_age_ms_max ||
      age_ms + transit_ms <= table.config->new_segment_tracking_ms()) {
    return std::nullopt;
  }
  CUVEE_PROBE("route.upsert_unheard");
  return Loss{.kind = Loss::Kind::upsert_unheard,
              .cluster = cluster.name,
              .table = table.name,
              .detail = fmt::format("{} s", age_ms / 1000)};
}

}  // namespace

QueryStatus add_copies(const std::vector<TableCopy>& copies, const NamedTable& named,
                       bool is_hybrid, Instant now, QueryRoute& route) {
  for (const auto& [cluster, table] : copies) {
    // Under a logical table, the boundary also depends on when the realtime rows begin.
    const bool needs_times =
        is_hybrid && (named.logical || table_type_of(table->name) == TableType::offline);
    if (!table->problem.empty()) {
      CUVEE_PROBE("route.unreadable_table");
      route.losses.push_back(unroutable(*cluster, *table));
    } else if (!table->ideal_state->enabled) {
      CUVEE_PROBE("route.disabled_table");
      route.losses.push_back({.kind = Loss::Kind::table_disabled,
                              .cluster = cluster->name,
                              .table = table->name,
                              .reach = reach_of(named)});
    } else if (needs_times && !table->summaries) {
      CUVEE_PROBE("route.segment_times_unread");
      route.losses.push_back({Loss::Kind::segment_times_unread, cluster->name, table->name});
    } else {
      RoutedMember member{cluster->name, cluster->cache->routes(cluster->snapshot, table)};
      member.unavailable = report_unavailable(member, named, now);
      if (std::optional<Loss> unheard = report_unheard_segments(*cluster, *table)) {
        route.losses.push_back(*std::move(unheard));
      }
      route.members.push_back(std::move(member));
    }
  }
  return is_hybrid ? cut_hybrid(named, route) : QueryStatus();
}

std::optional<Loss> report_unavailable(const RoutedMember& member, const NamedTable& named,
                                       Instant now) {
  const TableRoutes& routes = *member.routes;
  std::size_t count = 0;
  std::vector<std::string> sample;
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
  return Loss{.kind = Loss::Kind::segments_unavailable,
              .cluster = member.cluster,
              .table = routes.table->name,
              .segment_count = count,
              .segments = std::move(sample),
              .detail = std::string(to_string(routes.policy)),
              .reach = reach_of(named)};
}

Loss unroutable(const ClusterView& cluster, const TableSnapshot& table) {
  return {.kind = Loss::Kind::table_unreadable,
          .cluster = cluster.name,
          .table = table.name,
          .detail = table.problem};
}

}  // namespace cuvee
