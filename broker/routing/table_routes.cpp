#include "broker/routing/table_routes.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <map>
#include <span>

#include "broker/base/containers.h"
#include "broker/base/json_fields.h"
#include "broker/base/text.h"
#include "broker/routing/pruning.h"

namespace cuvee {
namespace {

/// The row count that is assumed for a segment whose count is not known, such as a consuming one.
constexpr std::int64_t uncounted_segment_rows = 100'000;
/// About how many units a large table has: enough to balance its servers.
constexpr std::size_t large_table_units = 250;

RoutingPolicy policy_of(const TableConfig* config) {
  if (config == nullptr) {
    return RoutingPolicy::balanced;
  }
  if (config->keeps_partitions_whole) {
    return RoutingPolicy::strict_replica_group;
  }
  const bool by_group =
      equals_ignoring_case(JsonFields(config->json).text("routing.instanceSelectorType"),
                           to_string(RoutingPolicy::replica_group));
  return by_group ? RoutingPolicy::replica_group : RoutingPolicy::balanced;
}

struct PlacedSegment {
  std::string_view name;
  std::string ideal_servers;         ///< The names of its servers in the ideal state, joined.
  std::vector<std::size_t> servers;  ///< The servers that serve it now.
};

struct Partition {
  std::vector<PlacedSegment> segments;
  UpsertPartition signs;
};

/// A consumed segment is named <table>__<partition>__<sequence>__<time>, and one that was uploaded
/// beside those <prefix>__<table>__<partition>__<time>__<suffix>.
std::string number_in_name(std::string_view segment) {
  const std::vector<std::string> parts = absl::StrSplit(std::string(segment), "__");
  const std::string number = parts.size() == 4 || parts.size() == 5 ? parts.end()[-3] : "";
  return number.find_first_not_of("0123456789") == std::string::npos ? number : "";
}

class RouteBuilder {
 public:
  RouteBuilder(const ClusterSnapshot& cluster, TableSnapshotPtr table)
      : cluster_(cluster), table_(*table), is_upsert_(table->config && table->config->is_upsert) {
    routes_.policy = policy_of(table->config.get());
    routes_.table = std::move(table);
  }

  /// Segments come in the order of their names, each with some of its replicas in the ideal state.
  void place(std::string_view name, std::span<const SegmentStates::Replica> replicas) {
    // A segment that has no server at all was not switched off, so it is reported.
    if (!replicas.empty() &&
        std::ranges::none_of(replicas, is_serving, &SegmentStates::Replica::state)) {
      return;
    }
    PlacedSegment& segment = segments_.emplace_back();
    segment.name = name;
    const bool is_new = table_.new_segments.contains(name);
    bool is_loadable = false;
    for (const SegmentStates::Replica replica : replicas) {
      const std::string& id = table_.ideal_state->server_of(replica);
      if (routes_.policy == RoutingPolicy::strict_replica_group) {
        segment.ideal_servers.append(id).append("/");
      }
      if (!is_serving(replica.state)) {
        continue;
      }
      if (is_serving(table_.external_view->state_of(name, id))) {
        if (const std::optional<std::size_t> server = find_server(id)) {
          segment.servers.push_back(*server);
        }
      }
      is_loadable |= is_new && can_load(id);
    }
    if (is_loadable) {
      routes_.loadable.emplace_back(name);
    }
  }

  /// A server that `is_alone` shares no work, so all that it has can be one unit.
  TableRoutes build(bool is_alone) && {
    if (is_alone && !is_upsert_) {
      add_partition(segments_, {});
    } else if (routes_.policy == RoutingPolicy::strict_replica_group) {
      for (const auto& [key, partition] : by_partition(std::move(segments_))) {
        add_partition(partition.segments, partition.signs);
      }
    } else {
      add_loose_segments();
    }
    std::ranges::sort(routes_.unavailable);
    return std::move(routes_);
  }

 private:
  std::optional<std::size_t> find_server(const std::string& id) {
    const auto [position, is_first] = positions_.try_emplace(id);
    if (is_first) {
      const auto& instance = routes_.instances[id] = cluster_.instances.find(id);
      if (instance && instance->is_routable()) {
        position->second = routes_.servers.size();
        routes_.servers.push_back({.cluster = cluster_.name,
                                   .id = id,
                                   .address = instance->address,
                                   .admin_address = instance->admin_address()});
      }
    }
    return position->second;
  }

  bool can_load(const std::string& id) {
    const auto& instance = routes_.instances[id] = cluster_.instances.find(id);
    const bool is_live = routes_.liveness[id] = cluster_.live_instances.find(id) != nullptr;
    return is_live && instance && instance->is_routable();
  }

  /// The segment's partition id, which is empty unless its metadata names one partition of one
  /// column.
  [[nodiscard]] std::string sole_partition_id(std::string_view segment) const {
    const auto& partitions = table_.summary_of(segment).partitions;
    const auto ids = partitions ? partition_ids(*partitions) : std::vector<std::string>();
    return ids.size() == 1 ? ids[0] : "";
  }

  /// A unit costs several times as much as a name, so a large table's segments share them. They are
  /// dealt over as many units as they have replicas, so that neighbours still spread over servers.
  void add_loose_segments() {
    const std::size_t unit_size =
        segments_.size() < large_table_segments_min ? 1 : segments_.size() / large_table_units;
    struct OpenUnits {
      std::size_t dealt = 0;
      std::vector<RouteUnit> units;
    };
    std::map<std::vector<std::size_t>, OpenUnits> by_servers;
    for (const PlacedSegment& segment : segments_) {
      if (segment.servers.empty()) {
        routes_.unavailable.emplace_back(segment.name);
        continue;
      }
      OpenUnits& open = by_servers[segment.servers];
      open.units.resize(segment.servers.size());
      RouteUnit& unit = open.units[open.dealt++ % open.units.size()];
      unit.segments.emplace_back(segment.name);
      if (unit.segments.size() == unit_size) {
        add_unit({.segments = std::exchange(unit.segments, {}), .servers = segment.servers});
      }
    }
    for (auto& [servers, open] : by_servers) {
      for (RouteUnit& unit : open.units) {
        if (!unit.segments.empty()) {
          add_unit({.segments = std::move(unit.segments), .servers = servers});
        }
      }
    }
  }

  /// Groups segments by partition number, as an upsert table's servers learn it: from the name, or
  /// else from the metadata. That holds in the middle of a rebalance too. Gives nothing if some
  /// segment has no number.
  [[nodiscard]] std::optional<NameMap<Partition>> by_number(
      const std::vector<PlacedSegment>& segments) const {
    NameMap<Partition> partitions;
    for (const PlacedSegment& segment : segments) {
      const std::string named = number_in_name(segment.name);
      const std::string id = named.empty() ? sole_partition_id(segment.name) : "";
      if (named.empty() && id.empty()) {
        return std::nullopt;
      }
      Partition& partition = partitions[id.empty() ? named : id.substr(id.rfind('_') + 1)];
      (id.empty() ? partition.signs.number_in_names : partition.signs.id) = named + id;
      partition.segments.push_back(segment);
    }
    return partitions;
  }

  /// Groups segments by partition. If their numbers are not known, segments with the same servers
  /// and the same partition in their metadata count as one partition.
  [[nodiscard]] NameMap<Partition> by_partition(std::vector<PlacedSegment> segments) const {
    if (auto numbered = is_upsert_ ? by_number(segments) : std::nullopt) {
      return *std::move(numbered);
    }
    const std::vector<std::string> ids = transformed(
        segments, [this](const PlacedSegment& segment) { return sole_partition_id(segment.name); });
    const bool by_metadata = std::ranges::none_of(ids, &std::string::empty);
    NameMap<Partition> partitions;
    for (std::size_t index = 0; index < segments.size(); ++index) {
      const std::string key = segments[index].ideal_servers + (by_metadata ? ids[index] : "");
      partitions[key].segments.push_back(std::move(segments[index]));
    }
    return partitions;
  }

  /// Reads as much of the partition as any one server has, and reports the rest.
  void add_partition(const std::vector<PlacedSegment>& partition, const UpsertPartition& signs) {
    std::map<std::size_t, std::vector<std::string>> held;
    for (const PlacedSegment& segment : partition) {
      for (const std::size_t server : segment.servers) {
        held[server].emplace_back(segment.name);
      }
    }
    RouteUnit unit;
    for (const auto& [server, names] : held) {
      if (names.size() > unit.segments.size()) {
        unit = {.segments = names, .servers = {server}};
      } else if (names == unit.segments) {
        unit.servers.push_back(server);
      }
    }
    for (const PlacedSegment& segment : partition) {
      if (!std::ranges::binary_search(unit.segments, segment.name)) {
        routes_.unavailable.emplace_back(segment.name);
        if (is_upsert_ && table_.new_segments.contains(segment.name)) {
          unit.optional_segments.emplace_back(segment.name);
        }
      }
    }
    if (!unit.servers.empty()) {
      unit.partition = signs;
      add_unit(std::move(unit));
    }
  }

  void add_unit(RouteUnit unit) {
    for (const std::string& segment : unit.segments) {
      const SegmentSummary& summary = table_.summary_of(segment);
      routes_.estimated_rows += static_cast<double>(summary.rows.value_or(uncounted_segment_rows));
      if (summary.rows != 0) {
        ++routes_.segments_with_rows;
        routes_.end_time_ms = std::max(routes_.end_time_ms, summary.end_time_ms);
      }
    }
    unit.segments.shrink_to_fit();
    routes_.units.push_back(std::move(unit));
  }

  const ClusterSnapshot& cluster_;
  const TableSnapshot& table_;
  const bool is_upsert_;
  std::vector<PlacedSegment> segments_;
  NameMap<std::optional<std::size_t>> positions_;
  TableRoutes routes_;
};

}  // namespace

std::string_view to_string(RoutingPolicy policy) {
  if (policy == RoutingPolicy::balanced) {
    return "balanced";
  }
  return policy == RoutingPolicy::replica_group ? "replicaGroup" : "strictReplicaGroup";
}

bool TableRoutes::is_loading(std::string_view segment, Instant now) const {
  return table->is_new(segment, now) && std::ranges::binary_search(loadable, segment);
}

std::size_t count_segments(const TableRoutes& routes) {
  std::size_t count = routes.unavailable.size();
  for (const RouteUnit& unit : routes.units) {
    count += unit.segments.size();
  }
  return count;
}

TableRoutes make_routes(const ClusterSnapshot& cluster, const TableSnapshotPtr& table) {
  const auto hidden = table->lineage->hidden_segments();
  RouteBuilder builder(cluster, table);
  const SegmentStates& ideal = *table->ideal_state;
  for (std::size_t position = 0; position < ideal.size(); ++position) {
    if (!hidden.contains(ideal.name(position))) {
      builder.place(ideal.name(position), ideal.replicas(position));
    }
  }
  TableRoutes routes = std::move(builder).build(false);
  routes.index = index_segments(routes);
  return routes;
}

NameMap<TableRoutesPtr> make_routes_by_server(const ClusterSnapshot& cluster,
                                              const TableSnapshotPtr& table) {
  const auto hidden = table->lineage->hidden_segments();
  NameMap<RouteBuilder> builders;
  const SegmentStates& ideal = *table->ideal_state;
  for (std::size_t position = 0; position < ideal.size(); ++position) {
    const std::string_view name = ideal.name(position);
    const auto replicas = ideal.replicas(position);
    const auto place_on = [&](const std::string& server, const auto& own) {
      RouteBuilder& builder = builders.try_emplace(server, cluster, table).first->second;
      if (!hidden.contains(name)) {
        builder.place(name, own);
      }
    };
    if (replicas.empty()) {
      place_on("", replicas);
    }
    for (const auto& replica : replicas) {
      place_on(ideal.server_of(replica), std::span(&replica, 1));
    }
  }
  NameMap<TableRoutesPtr> routes;
  for (auto& [server, builder] : builders) {
    routes[server] = std::make_shared<const TableRoutes>(std::move(builder).build(true));
  }
  return routes;
}

}  // namespace cuvee
