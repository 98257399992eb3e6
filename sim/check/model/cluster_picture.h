#pragma once

#include <optional>
#include <string>
#include <vector>

#include "broker/helix/instance.h"
#include "broker/helix/resource_state.h"
#include "broker/helix/segment_metadata.h"
#include "broker/helix/table_config.h"
#include "sim/check/record/current_records.h"

namespace cuvee::sim::check {

struct PicturedServer {
  InstanceConfig config;
  bool is_active = false;  ///< It is live, enabled and not shutting down.
};

struct PicturedTable {
  TableConfig config;
  /// The ideal state, without the segments that lineage hides.
  ResourceState ideal_state;
  ResourceState external_view;
  NameMap<SegmentMetadata> metadata;
};

/// One cluster as a broker that is up to date must see it. Each function fails where there is no
/// telling, as when a record cannot be read.
struct ClusterPicture {
  const CurrentRecords& records;
  std::string cluster;

  /// The servers, in the order of their host names.
  [[nodiscard]] Result<std::vector<PicturedServer>> servers() const;
  /// The names of the physical tables, with their databases and types.
  [[nodiscard]] std::vector<std::string> table_names() const;
  /// Fails too for a table with so many segments that a broker may not read their metadata.
  [[nodiscard]] Result<PicturedTable> table(const std::string& name) const;
  /// Whether a broker of this cluster serves the table or logical table, which is of that tenant.
  [[nodiscard]] Result<bool> is_served_by(const BrokerFacts& broker, const std::string& table,
                                          const std::string& tenant) const;
};

}  // namespace cuvee::sim::check
