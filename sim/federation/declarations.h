#pragma once

#include <map>
#include <optional>
#include <vector>

#include "broker/service/config.h"
#include "fakes/controller/seed.h"
#include "sim/format/scenario.h"

// What a scenario's declarations come to in Pinot's terms.

namespace cuvee::sim {

/// A broker's config: the cluster's over the scenario's, over what a federating broker needs.
/// `zookeepers` is each cluster's connect string.
[[nodiscard]] Read<BrokerConfig> declare_broker(const Scenario& scenario,
                                                const ClusterSpec& cluster, const Address& address,
                                                const Settings& zookeepers);

/// That of its first tag.
[[nodiscard]] std::string tenant_of(const BrokerConfig& config);

/// The properties of every node of the cluster.
[[nodiscard]] Settings properties_of(const Scenario& scenario, const ClusterSpec& cluster);
/// The properties of the cluster's server at that position. A list of versions is dealt to the
/// servers in turn.
[[nodiscard]] Read<Settings> server_properties(const Scenario& scenario, const ClusterSpec& cluster,
                                               std::size_t position);

using PartitionRows = std::map<std::int64_t, std::vector<RowIndex>>;

/// A segment of an upsert or dedup table holds one partition. Nothing for a table without that
/// rule.
[[nodiscard]] Result<std::optional<PartitionRows>> split_by_partition(const TableConfig& config,
                                                                      const Schema& schema,
                                                                      const Batch& rows);

/// With its rows ingested, and in their segments.
[[nodiscard]] Result<fakes::DeclaredTable> declare_table(const TableSpec& spec, TimeOfDay now);

/// The cluster's tables and logical tables, without its instances.
[[nodiscard]] Read<fakes::DeclaredCluster> declare_tables(const Scenario& scenario,
                                                          const ClusterSpec& cluster,
                                                          const std::string& broker_tenant,
                                                          TimeOfDay now);

/// Places a controller's refusal at the table that it names.
[[nodiscard]] Mistake blame_table(const Scenario& scenario, const ClusterSpec& cluster,
                                  const Error& refusal);

}  // namespace cuvee::sim
