#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "broker/routing/query_route.h"
#include "broker/routing/shard_lists.h"

// How cluster() and clusterAllReplicas() find and route a table.

namespace cuvee {

/// Finds a cluster's view. `name` must be that of the local cluster or of a remote one.
[[nodiscard]] const ClusterView& cluster_named(const FederationView& federation,
                                               std::string_view name);

/// How those clusters spell a database: as `asked`, unless none has it so and case is ignored.
/// Then the first other spelling counts, since `shop` and `Shop` may be two databases.
[[nodiscard]] std::string spell_database(std::span<const ClusterView* const> clusters,
                                         std::string_view asked, NameCase name_case);

/// What the name stands for in each shard, all in one database. For a shard that is unavailable,
/// its last known state is used.
[[nodiscard]] QueryResult<std::vector<NamedTable>> look_up_in_shards(
    const FederationView& federation, std::span<const Shard> shards,
    const TableReference& reference);

/// One route for each shard, whose `losses` say all that it lacks, a 510 too. Its members have
/// their shard numbers. `tables` are those of look_up_in_shards().
/// With `all_replicas`, a member is one server's part of a table, which no other can answer for.
[[nodiscard]] QueryResult<std::vector<QueryRoute>> route_shards(const FederationView& federation,
                                                                std::span<const Shard> shards,
                                                                std::span<const NamedTable> tables,
                                                                const BrokerAssignment& assignment,
                                                                bool all_replicas);

/// The columns of the first route that has any, each in the widest type that a shard gives it.
[[nodiscard]] std::shared_ptr<const Schema> common_schema(std::span<const QueryRoute> routes);

/// A server with the host name that results and system tables show for it.
struct NamedServer {
  std::string host_name;  ///< The server's id if it has no instance record.
  std::string id;

  [[nodiscard]] static NamedServer of(const ClusterSnapshot& cluster, const std::string& id);
  auto operator<=>(const NamedServer&) const = default;
};

/// All the servers of a cluster, in the order of their names.
[[nodiscard]] std::vector<NamedServer> servers_of(const ClusterSnapshot& cluster);

}  // namespace cuvee
