#include "broker/routing/query_route.h"

#include <fmt/format.h>

#include <algorithm>

#include "broker/base/probe.h"
#include "broker/routing/table_copies.h"

namespace cuvee {

namespace {

/// A controller moves no table to a tenant that has no broker. If a table's config names such a
/// tenant all the same, an entry that is left in brokerResource does not open it to this broker.
bool is_known_tenant(const ClusterSnapshot& cluster, const std::string& tag,
                     const BrokerAssignment& assignment) {
  if (assignment.former_tags.contains(tag)) {
    return true;
  }
  return std::ranges::any_of(cluster.instances.all(),
                             [&](const auto& instance) { return instance.second->has_tag(tag); });
}

}  // namespace

QueryStatus check_tenant(const ClusterSnapshot& cluster, const std::string& table,
                         const std::string& tenant, const BrokerAssignment& assignment) {
  const std::vector<std::string>& tags = assignment.tags;
  const std::string tag = broker_tag(tenant.empty() ? default_tenant : tenant);
  if (std::ranges::find(tags, tag) != tags.end() ||
      (assignment.tables.contains(table) && is_known_tenant(cluster, tag, assignment))) {
    return {};
  }
  return named_error(ErrorCode::broker_resource_missing,
                     fmt::format("Table '{}' belongs to the broker tenant '{}', and this broker's "
                                 "tags are [{}]",
                                 raw_table_name(table), tenant, fmt::join(tags, ", ")));
}

namespace {

/// The schema of a logical table: its own, or else its reference table's, or else any member's. The
/// last known state of a cluster that is not read may be used, since each member is checked against
/// the result.
std::shared_ptr<const Schema> logical_schema(const FederationView& federation,
                                             const LogicalTableSnapshot& logical) {
  if (logical.schema) {
    return logical.schema;
  }
  std::vector<std::string_view> names{logical.config.offline_reference,
                                      logical.config.realtime_reference};
  for (const auto& [name, member] : logical.config.members) {
    names.push_back(name);
  }
  for (const std::string_view name : names) {
    const auto member = logical.config.members.find(name);
    if (member == logical.config.members.end()) {
      continue;
    }
    TableSnapshotPtr table = federation.local.snapshot->tables.find(name);
    for (const ClusterView& remote : federation.remotes) {
      if ((!table || !table->schema) && member->second.multi_cluster) {
        table = remote.snapshot->tables.find(name);
      }
    }
    if (table && table->schema) {
      return table->schema;
    }
  }
  return nullptr;
}

bool spans_clusters(const FederationView& federation, const LogicalTableConfig& logical,
                    const std::string& member) {
  return federation.habits.ignores_multi_cluster_flag || logical.members.at(member).multi_cluster;
}

/// Adds the copies of one member, or a loss (error 190) if no cluster has it.
void find_copies(const FederationView& federation, const LogicalTableConfig& logical,
                 const std::string& name, bool across_clusters, std::vector<TableCopy>& copies,
                 QueryRoute& route) {
  const bool is_shared = spans_clusters(federation, logical, name);
  const std::size_t known = copies.size();
  const auto look_in = [&](const ClusterView& cluster) {
    if (TableSnapshotPtr table = cluster.snapshot->tables.find(name)) {
      copies.push_back({&cluster, std::move(table)});
    }
  };
  look_in(federation.local);
  bool may_be_elsewhere = is_shared && !across_clusters;
  for (const ClusterView& remote : federation.remotes) {
    if (is_shared && across_clusters) {
      may_be_elsewhere |= !remote.is_available;
      if (remote.is_available && (!remote.discovered || remote.discovered->tables.find(name))) {
        look_in(remote);
      }
    }
  }
  if (copies.size() == known && !may_be_elsewhere && !federation.habits.hides_missing_members) {
    CUVEE_PROBE("route.member_missing");
    route.losses.push_back({.kind = Loss::Kind::member_missing,
                            .cluster = is_shared ? "" : federation.local.name,
                            .table = name,
                            .detail = logical.name});
  }
}

QueryResult<QueryRoute> route_logical(const FederationView& federation, const NamedTable& named,
                                      const BrokerAssignment& assignment, bool across_clusters) {
  if (!named.logical->problem.empty()) {
    return named_error(
        ErrorCode::broker_resource_missing,
        fmt::format("Logical table '{}' cannot be routed: {}", named.name, named.logical->problem));
  }
  const LogicalTableConfig& logical = named.logical->config;
  CUVEE_TRY(
      check_tenant(*federation.local.snapshot, named.name, logical.broker_tenant, assignment));
  QueryRoute route;
  std::vector<TableCopy> copies;
  for (const auto& [name, member] : logical.members) {
    if (database_of(name) != database_of(named.name)) {
      return named_error(ErrorCode::query_validation,
                         fmt::format("Logical table '{}' has the member '{}', but all its members "
                                     "must be in its own database '{}'",
                                     named.name, name, database_of(named.name)));
    }
    find_copies(federation, logical, name, across_clusters, copies, route);
  }
  route.schema = logical_schema(federation, *named.logical);
  route.logical = named.logical;
  route.timeout_ms = logical.query.timeout_ms;
  if (copies.empty() && federation.habits.hides_missing_members) {
    return named_error(ErrorCode::table_does_not_exist);
  }
  if (copies.empty() && route.losses.empty() && (!across_clusters || logical.members.empty())) {
    return named_error(ErrorCode::table_does_not_exist,
                       fmt::format("Logical table '{}' has no member in cluster '{}'. Set "
                                   "enableMultiClusterRouting=true to read other clusters",
                                   named.name, federation.local.name));
  }
  CUVEE_TRY(add_copies(copies, named, has_both_types(logical), federation.now, route));
  return route;
}

}  // namespace

QueryResult<QueryRoute> route_physical(const ClusterView& cluster, const NamedTable& named,
                                       const BrokerAssignment* assignment, Instant now) {
  QueryRoute route;
  std::vector<TableCopy> copies;
  for (const TableSnapshotPtr& table : named.physical) {
    if (table->config) {
      CUVEE_TRY(assignment != nullptr ? check_tenant(*cluster.snapshot, table->name,
                                                     table->config->broker_tenant, *assignment)
                                      : QueryStatus());
      route.timeout_ms = std::max(route.timeout_ms, table->config->query.timeout_ms);
    }
    route.schema = route.schema ? route.schema : table->schema;
    copies.push_back({&cluster, table});
  }
  CUVEE_TRY(add_copies(copies, named, copies.size() > 1, now, route));
  return route;
}

QueryResult<QueryRoute> route_table(const FederationView& federation, const NamedTable& table,
                                    const BrokerAssignment& assignment, bool across_clusters) {
  if (table.logical) {
    return route_logical(federation, table, assignment, across_clusters);
  }
  if (across_clusters) {
    return named_error(
        ErrorCode::query_validation,
        fmt::format("Physical table '{}' cannot be queried with enableMultiClusterRouting=true. "
                    "Multi-cluster routing is only supported for logical tables. Please remove the "
                    "enableMultiClusterRouting query option or use a logical table instead.",
                    table.name));
  }
  if (table.physical.empty()) {
    return named_error(ErrorCode::table_does_not_exist);
  }
  return route_physical(federation.local, table, &assignment, federation.now);
}

Loss not_connected(const FederationView& federation, const ClusterView& cluster) {
  return {.kind = &cluster == &federation.local ? Loss::Kind::local_cluster_unavailable
                                                : Loss::Kind::remote_cluster_unavailable,
          .cluster = cluster.name};
}

std::vector<Loss> missing_clusters(const FederationView& federation, const NamedTable& table,
                                   bool across_clusters) {
  std::vector<Loss> missing;
  if (!federation.local.is_available) {
    missing.push_back(not_connected(federation, federation.local));
  }
  if (across_clusters && table.logical &&
      std::ranges::any_of(table.logical->config.members, [&](const auto& member) {
        return spans_clusters(federation, table.logical->config, member.first);
      })) {
    for (const ClusterView& remote : federation.remotes) {
      if (!remote.is_available) {
        missing.push_back(not_connected(federation, remote));
      }
    }
  }
  return missing;
}

}  // namespace cuvee
