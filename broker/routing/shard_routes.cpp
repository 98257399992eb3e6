#include "broker/routing/shard_routes.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "broker/base/probe.h"
#include "broker/base/text.h"
#include "broker/compute/cast.h"
#include "broker/routing/table_copies.h"

namespace cuvee {
namespace {

/// Numbers the servers of the table's ideal states after `last_number`, and advances `last_number`.
NameMap<std::int32_t> number_servers(const ClusterView& cluster, const NamedTable& table,
                                     std::int32_t& last_number) {
  std::set<NamedServer> servers;
  for (const TableSnapshotPtr& half : table.physical) {
    for (const auto& [id, routes] : cluster.cache->routes_by_server(cluster.snapshot, half)) {
      if (!id.empty()) {
        servers.insert(NamedServer::of(*cluster.snapshot, id));
      }
    }
  }
  NameMap<std::int32_t> numbers;
  for (const NamedServer& server : servers) {
    numbers[server.id] = ++last_number;
  }
  return numbers;
}

/// Splits each member into one for each server. The time boundary stays that of the whole table.
void split_members(const ClusterView& cluster, const NamedTable& table,
                   const NameMap<std::int32_t>& numbers, Instant now, QueryRoute& route) {
  for (const RoutedMember& whole : std::exchange(route.members, {})) {
    for (auto& [server, routes] :
         cluster.cache->routes_by_server(cluster.snapshot, whole.routes->table)) {
      RoutedMember member{whole.cluster, std::move(routes), whole.time_filter};
      member.unavailable = report_unavailable(member, table, now);
      if (server.empty()) {
        if (member.unavailable) {
          route.losses.push_back(*member.unavailable);
        }
        continue;
      }
      if (member.unavailable) {
        CUVEE_PROBE("shards.replica_offline");
        member.unavailable->server = NamedServer::of(*cluster.snapshot, server).host_name;
      }
      member.shard_number = numbers.at(server);
      route.members.push_back(std::move(member));
    }
  }
}

void mark_losses_in_shard(QueryRoute& route) {
  for (Loss& loss : route.losses) {
    loss.is_in_shard = true;
  }
  for (RoutedMember& member : route.members) {
    if (member.unavailable) {
      member.unavailable->is_in_shard = true;
    }
  }
}

QueryResult<QueryRoute> route_shard(const FederationView& federation, const ClusterView& cluster,
                                    const NamedTable& table, const BrokerAssignment& assignment) {
  const bool is_local = &cluster == &federation.local;
  QueryRoute route;
  if (!table.physical.empty()) {
    // A remote's tenants and timeouts bind its own brokers, as its access rules do.
    CUVEE_ASSIGN(route,
                 route_physical(cluster, table, is_local ? &assignment : nullptr, federation.now));
    route.timeout_ms = is_local ? route.timeout_ms : std::nullopt;
  }
  if (!cluster.is_available) {
    CUVEE_PROBE("shards.unavailable");
    return QueryRoute{.schema = route.schema, .losses = {not_connected(federation, cluster)}};
  }
  if (table.physical.empty()) {
    CUVEE_PROBE("shards.table_missing");
    route.losses.push_back({.kind = Loss::Kind::shard_table_missing,
                            .cluster = cluster.name,
                            .table = table.name,
                            .detail = table.logical ? ", where that is a logical table" : ""});
  }
  return route;
}

}  // namespace

const ClusterView& cluster_named(const FederationView& federation, std::string_view name) {
  const auto remote = std::ranges::find(federation.remotes, name, &ClusterView::name);
  CUVEE_ASSERT(remote != federation.remotes.end() || name == federation.local.name,
               "a broker starts only if it follows every shard that it lists");
  return remote != federation.remotes.end() ? *remote : federation.local;
}

std::string spell_database(std::span<const ClusterView* const> clusters, std::string_view asked,
                           NameCase name_case) {
  if (equals_ignoring_case(asked, default_database)) {
    return std::string(default_database);
  }
  std::optional<std::string> other;
  const auto has_it = [&](const auto& entry) {
    const std::string_view database = database_of(entry.first);
    if (!other && equals_ignoring_case(database, asked)) {
      other = database;
    }
    return database == asked;
  };
  const bool is_exact =
      name_case == NameCase::exact || std::ranges::any_of(clusters, [&](const auto* cluster) {
        return std::ranges::any_of(cluster->snapshot->tables.all(), has_it) ||
               std::ranges::any_of(cluster->snapshot->logical_tables.all(), has_it);
      });
  return is_exact || !other ? std::string(asked) : *other;
}

QueryResult<std::vector<NamedTable>> look_up_in_shards(const FederationView& federation,
                                                       std::span<const Shard> shards,
                                                       const TableReference& reference) {
  const std::string_view asked =
      reference.header_database.empty() ? database_of(reference.name) : reference.header_database;
  std::vector<const ClusterView*> clusters = {&federation.local};
  std::vector<NamedTable> tables;
  for (const Shard& shard : shards) {
    clusters.push_back(&cluster_named(federation, shard.cluster));
    CUVEE_ASSIGN(tables.emplace_back(), look_up_table(*clusters.back()->snapshot, reference));
  }
  const auto is_as_asked = [&](const NamedTable& table) {
    return database_of(table.name) == asked;
  };
  if (std::ranges::all_of(tables, is_as_asked)) {
    return tables;
  }
  const std::string database = spell_database(clusters, asked, reference.name_case);
  const TableReference respelled{
      .name = fmt::format("{}.{}", database, without_database(reference.name)),
      .name_case = reference.name_case};
  CUVEE_ASSIGN(const NamedTable nothing, look_up_table(ClusterSnapshot(), respelled));
  for (std::size_t shard = 0; shard < shards.size(); ++shard) {
    CUVEE_ASSIGN(const NamedTable found, look_up_table(*clusters[shard + 1]->snapshot, respelled));
    tables[shard] = database_of(found.name) == database ? found : nothing;
  }
  return tables;
}

QueryResult<std::vector<QueryRoute>> route_shards(const FederationView& federation,
                                                  std::span<const Shard> shards,
                                                  std::span<const NamedTable> tables,
                                                  const BrokerAssignment& assignment,
                                                  bool all_replicas) {
  std::vector<QueryRoute> routes;
  std::int32_t last_number = 0;
  for (std::size_t shard = 0; shard < shards.size(); ++shard) {
    const ClusterView& cluster = cluster_named(federation, shards[shard].cluster);
    const NamedTable& table = tables[shard];
    CUVEE_ASSIGN(QueryRoute route, route_shard(federation, cluster, table, assignment));
    if (all_replicas) {
      split_members(cluster, table, number_servers(cluster, table, last_number), federation.now,
                    route);
    } else {
      for (RoutedMember& member : route.members) {
        member.shard_number = static_cast<std::int32_t>(shard + 1);
      }
    }
    mark_losses_in_shard(route);
    routes.push_back(std::move(route));
  }
  return routes;
}

std::shared_ptr<const Schema> common_schema(std::span<const QueryRoute> routes) {
  std::shared_ptr<Schema> common;
  // The columns of a shard that will not be read are used only if no other shard has any.
  for (const bool is_read : {true, false}) {
    for (const QueryRoute& route : routes) {
      if (!route.schema || route.members.empty() == is_read || (common && !is_read)) {
        continue;
      }
      common = common ? common : std::make_shared<Schema>(*route.schema);
      const std::vector<Field>& fields = route.schema->fields;
      for (std::size_t index = 0; index < common->fields.size(); ++index) {
        Field& field = common->fields[index];
        // Shards mostly have their columns in one order, which spares a search for each.
        const Field* own = index < fields.size() && fields[index].name == field.name
                               ? &fields[index]
                               : route.schema->find_ignoring_case(field.name);
        if (own != nullptr && widens_to(field.type, own->type)) {
          field.type = own->type;
        }
      }
    }
  }
  return common;
}

NamedServer NamedServer::of(const ClusterSnapshot& cluster, const std::string& id) {
  const auto instance = cluster.instances.find(id);
  return {instance ? instance->host_name() : id, id};
}

std::vector<NamedServer> servers_of(const ClusterSnapshot& cluster) {
  std::vector<NamedServer> servers;
  for (const auto& [id, instance] : cluster.instances.all()) {
    if (instance_type_of(id) == InstanceType::server) {
      servers.push_back({instance->host_name(), id});
    }
  }
  std::ranges::sort(servers);
  return servers;
}

}  // namespace cuvee
