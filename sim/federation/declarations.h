#pragma once

#include <map>
#include <optional>
#include <vector>

#include "broker/service/config.h"
#include "fakes/controller/seed.h"
#include "sim/format/scenario.h"

// Turns a scenario's declarations into Pinot's configs, schemas and segments.

namespace cuvee::sim {

/// Makes a broker's config. The cluster's settings override the scenario's, which override the
/// defaults of a federating broker. `zookeepers` holds each cluster's connect string.
[[nodiscard]] Read<BrokerConfig> declare_broker(const Scenario& scenario,
                                                const ClusterSpec& cluster, const Address& address,
                                                const Settings& zookeepers);

/// The tenant of the broker's first tag.
[[nodiscard]] std::string tenant_of(const BrokerConfig& config);

/// The properties of every node of the cluster.
[[nodiscard]] Settings properties_of(const Scenario& scenario, const ClusterSpec& cluster);
/// The properties of the cluster's server at that position. A list of versions is dealt to the
/// servers in turn.
[[nodiscard]] Read<Settings> server_properties(const Scenario& scenario, const ClusterSpec& cluster,
                                               std::size_t position);

using PartitionRows = std::map<std::int64_t, std::vector<RowIndex>>;

/// Divides rows by partition, since a segment of an upsert or dedup table holds only one. Gives
/// nothing for other tables.
[[nodiscard]] Result<std::optional<PartitionRows>> split_by_partition(const TableConfig& config,
                                                                      const Schema& schema,
                                                                      const Batch& rows);

/// Makes the table's declaration, with its rows ingested and divided into segments.
[[nodiscard]] Result<fakes::DeclaredTable> declare_table(const TableSpec& spec, TimeOfDay now);

/// The cluster's tables and logical tables, without its instances.
[[nodiscard]] Read<fakes::DeclaredCluster> declare_tables(const Scenario& scenario,
                                                          const ClusterSpec& cluster,
                                                          const std::string& broker_tenant,
                                                          TimeOfDay now);

/// Turns a controller's refusal into a mistake at the table that it names.
[[nodiscard]] Mistake locate_refusal(const Scenario& scenario, const ClusterSpec& cluster,
                                     const Error& refusal);

}  // namespace cuvee::sim
