#include "broker/routing/hybrid_cut.h"

#include <algorithm>
#include <map>

#include "broker/base/probe.h"
#include "broker/data/date_time_format.h"

namespace cuvee {
namespace {

struct OfflineHalf {
  RoutedMember* member;
  std::optional<TimeBoundary> boundary;
  bool is_included;  ///< The logical table's timeBoundaryConfig names it.
};

/// Members that may hold the same rows.
struct OverlapGroup {
  std::vector<OfflineHalf> offline;
  std::vector<RoutedMember*> realtime;

  [[nodiscard]] bool has_both_types() const { return !offline.empty() && !realtime.empty(); }

  /// Whether the group needs no other cluster's members to make a hybrid table.
  [[nodiscard]] bool is_self_contained() const {
    return std::ranges::any_of(offline,
                               [](const auto& half) { return half.boundary.has_value(); }) &&
           std::ranges::any_of(realtime, [](const RoutedMember* member) {
             return count_segments(*member->routes) > 0;
           });
  }

  /// Lowers `earliest` to the boundaries of its offline members.
  void find_earliest(const TimeBoundary*& earliest, bool only_included) const {
    for (const OfflineHalf& half : offline) {
      if (half.boundary && (half.is_included || !only_included) &&
          (earliest == nullptr || half.boundary->milliseconds < earliest->milliseconds)) {
        earliest = &*half.boundary;
      }
    }
  }
};

/// The name that both halves share, if the table has both. All other members share the empty name,
/// since an offline table and a realtime one may hold the same rows whatever they are called.
std::string_view family_of(const NamedTable& named, std::string_view table) {
  const std::string_view name = raw_table_name(table);
  const auto lists = [&](TableType type) {
    return named.logical->config.members.contains(with_table_type(name, type));
  };
  return !named.logical || (lists(TableType::offline) && lists(TableType::realtime)) ? name : "";
}

/// A family's members in one cluster are a group if they are self-contained. The rest of the family
/// is one group across clusters.
std::vector<OverlapGroup> group_by_overlap(const NamedTable& named,
                                           std::vector<RoutedMember>& members) {
  std::map<std::string_view, std::map<std::string_view, OverlapGroup>> by_family_and_cluster;
  for (RoutedMember& member : members) {
    const std::string& table = member.routes->table->name;
    OverlapGroup& group = by_family_and_cluster[family_of(named, table)][member.cluster];
    if (table_type_of(table) == TableType::realtime) {
      group.realtime.push_back(&member);
      continue;
    }
    const bool is_included =
        !named.logical ||
        (named.logical->config.time_boundary &&
         std::ranges::count(named.logical->config.time_boundary->included_tables, table) > 0);
    group.offline.push_back({&member, time_boundary_of(*member.routes), is_included});
  }
  std::vector<OverlapGroup> groups;
  for (auto& [family, by_cluster] : by_family_and_cluster) {
    OverlapGroup rest;
    for (auto& [cluster, group] : by_cluster) {
      if (group.is_self_contained()) {
        groups.push_back(std::move(group));
      } else {
        std::ranges::move(group.offline, std::back_inserter(rest.offline));
        std::ranges::move(group.realtime, std::back_inserter(rest.realtime));
      }
    }
    groups.push_back(std::move(rest));
  }
  return groups;
}

bool has_rows_as_early_as(const TableRoutes& routes, std::int64_t milliseconds) {
  return std::ranges::any_of(routes.units, [&](const RouteUnit& unit) {
    return std::ranges::any_of(unit.segments, [&](const std::string& segment) {
      const SegmentSummary& summary = routes.table->summary_of(segment);
      return summary.is_committed && summary.rows != 0 && summary.start_time_ms &&
             *summary.start_time_ms <= milliseconds;
    });
  });
}

QueryStatus check_group_fits(const OverlapGroup& group, const TimeBoundary& boundary) {
  for (const OfflineHalf& half : group.offline) {
    CUVEE_TRY(boundary.check_fits(half.member->cluster, *half.member->routes->table));
  }
  for (const RoutedMember* member : group.realtime) {
    CUVEE_TRY(boundary.check_fits(member->cluster, *member->routes->table));
  }
  return {};
}

/// Pinot cuts every member at `shared`, the earliest boundary of all. That loses nothing only if
/// the group's realtime members are known to reach back so far. Otherwise the group is cut at its
/// own boundary. Gives null if the group has none.
const TimeBoundary* choose_boundary(const OverlapGroup& group, const TimeBoundary* shared) {
  const TimeBoundary* own = nullptr;
  group.find_earliest(own, true);
  if (own == nullptr) {
    group.find_earliest(own, false);
  }
  if (own == nullptr || shared == nullptr || own->milliseconds <= shared->milliseconds) {
    return own;
  }
  const auto reaches_back = [&](const RoutedMember* member) {
    return has_rows_as_early_as(*member->routes, shared->milliseconds);
  };
  if (std::ranges::all_of(group.realtime, reaches_back) && check_group_fits(group, *shared)) {
    return shared;
  }
  CUVEE_PROBE("route.own_time_boundary");
  return own;
}

/// The time of the first committed row, served or not. Gives nothing if there is none, or if a
/// segment may begin as early as `floor`.
std::optional<std::int64_t> first_time_after(const TableRoutes& routes, std::int64_t floor) {
  std::optional<std::int64_t> first;
  const auto begins_later = [&](const std::string& segment) {
    const SegmentSummary& summary = routes.table->summary_of(segment);
    if (!summary.is_committed || summary.rows == 0) {
      return true;
    }
    first = std::min(first.value_or(INT64_MAX), summary.start_time_ms.value_or(floor));
    return *first > floor;
  };
  const auto all_begin_later = [&](const RouteUnit& unit) {
    return std::ranges::all_of(unit.segments, begins_later);
  };
  return std::ranges::all_of(routes.units, all_begin_later) &&
                 std::ranges::all_of(routes.unavailable, begins_later)
             ? first
             : std::nullopt;
}

/// Members of different names need not be halves of one table, so their offline rows may lie after
/// `boundary` and yet before all realtime rows. Gives the later boundary that keeps those rows, if
/// there is one. A boundary that was set by hand stays.
std::optional<TimeBoundary> close_gap(const NamedTable& named, const OverlapGroup& group,
                                      TimeBoundary boundary) {
  const TableSnapshot& stream = *group.realtime.front()->routes->table;
  if (!family_of(named, stream.name).empty()) {
    return std::nullopt;
  }
  std::int64_t instant = boundary.milliseconds;
  for (const OfflineHalf& half : group.offline) {
    const TableRoutes& routes = *half.member->routes;
    if (routes.table->ideal_state->time_boundary_ms) {
      return std::nullopt;
    }
    instant = std::max(instant, routes.end_time_ms.value_or(instant));
  }
  for (const RoutedMember* member : group.realtime) {
    const std::optional<std::int64_t> first =
        first_time_after(*member->routes, boundary.milliseconds);
    if (!first) {
      return std::nullopt;
    }
    instant = std::min(instant, *first - 1);
  }
  const Result<DateTimeFormat> format =
      DateTimeFormat::of_cells(*stream.schema->find(boundary.column));
  if (!format || instant <= boundary.milliseconds) {
    return std::nullopt;
  }
  boundary.milliseconds = instant;
  boundary.value = format->from_milliseconds(instant);
  return check_group_fits(group, boundary) ? std::optional(std::move(boundary)) : std::nullopt;
}

void report_left_out(const RoutedMember& member, std::vector<Loss>& losses) {
  if (member.unavailable) {
    losses.push_back(*member.unavailable);
  }
  if (member.routes->segments_with_rows > 0) {
    CUVEE_PROBE("route.no_time_boundary");
    losses.push_back({.kind = Loss::Kind::no_time_boundary,
                      .cluster = member.cluster,
                      .table = member.routes->table->name,
                      .segment_count = member.routes->segments_with_rows});
  }
}

}  // namespace

QueryStatus cut_hybrid(const NamedTable& named, QueryRoute& route) {
  const std::vector<OverlapGroup> groups = group_by_overlap(named, route.members);
  const TimeBoundary* shared = nullptr;
  for (const OverlapGroup& group : groups) {
    if (group.has_both_types()) {
      group.find_earliest(shared, true);
    }
  }
  // If no group has a boundary to share, a realtime member is read from its beginning, where it may
  // meet an offline member that the config has left to the boundary of others.
  const bool awaits_boundary =
      shared == nullptr && std::ranges::any_of(groups, [](const OverlapGroup& group) {
        return group.has_both_types() && choose_boundary(group, nullptr) == nullptr;
      });

  for (const OverlapGroup& group : groups) {
    const TimeBoundary* boundary =
        group.has_both_types() ? choose_boundary(group, shared) : nullptr;
    std::optional<TimeBoundary> later;
    if (boundary != nullptr) {
      CUVEE_TRY(check_group_fits(group, *boundary));
      later = close_gap(named, group, *boundary);
      boundary = later ? &*later : boundary;
      for (RoutedMember* member : group.realtime) {
        member->time_filter = boundary->filter_for(TableType::realtime);
      }
    }
    for (const OfflineHalf& half : group.offline) {
      if (boundary != nullptr) {
        half.member->time_filter = boundary->filter_for(TableType::offline);
      } else if (group.has_both_types() || (awaits_boundary && !half.is_included)) {
        report_left_out(*half.member, route.losses);
        half.member->routes = nullptr;  // The member is erased below, when nothing points to it.
      } else {
        CUVEE_PROBE("route.offline_member_read_whole");
      }
    }
  }
  std::erase_if(route.members, [](const RoutedMember& member) { return !member.routes; });
  return {};
}

}  // namespace cuvee
