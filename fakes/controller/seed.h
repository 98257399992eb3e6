#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "broker/helix/instance.h"
#include "broker/helix/logical_table.h"
#include "broker/helix/table_config.h"
#include "fakes/controller/controller.h"
#include "fakes/rows/segment.h"

namespace cuvee::fakes {

struct DeclaredTable {
  /// See TableConfig::minimal_json, and TableConfig::ingested_key.
  TableConfig config;
  /// The schema is stored under the table's raw name, whatever its own name is. The two halves of a
  /// hybrid table must have the same schema.
  Schema schema;
  /// The name and the rows of each segment, in the order by which they are assigned to servers.
  std::vector<std::pair<std::string, Batch>> segments;
};

struct DeclaredLogicalTable {
  LogicalTableConfig config;
  std::optional<Schema> schema;
};

struct DeclaredCluster {
  /// The cluster's servers and brokers: see InstanceConfig::create. Their tags define the tenants.
  std::vector<InstanceConfig> instances;
  std::vector<DeclaredTable> tables;
  std::vector<DeclaredLogicalTable> logical_tables;
  /// Overrides Pinot's defaults in the cluster's config.
  StringMap cluster_config;
  /// The segments' push time. Brokers forgive a missing segment that is under five minutes old.
  TimeOfDay loaded_at;
};

struct SeededCluster {
  struct Placement {
    ControllerDisk::Key key;
    ControllerDisk::Blob blob;
    std::vector<std::string> servers;  ///< The ids of the servers whose disks must get the blob.
  };

  /// Paths and data, for ZooKeeperEnsemble::put, which makes the parents.
  std::vector<std::pair<std::string, std::string>> znodes;
  std::vector<Placement> segments;
  ControllerDisk disk;
};

/// Builds the stored state that the REST calls would have left if `cluster` had been loaded long
/// ago, external views included. The error names the table that the controller would refuse.
[[nodiscard]] Result<SeededCluster> seed_cluster(const ControllerSettings& settings,
                                                 DeclaredCluster cluster);

}  // namespace cuvee::fakes
