#pragma once

#include <string>
#include <string_view>

#include "broker/catalog/loaded.h"
#include "broker/catalog/snapshot.h"

namespace cuvee {

/// The records of one physical table as last read, which need not agree with each other yet.
struct TableRecords {
  Loaded<ResourceState> ideal_state;
  Loaded<ResourceState> external_view;
  Loaded<TableConfig> config;
  Loaded<Lineage> lineage;
  NameMap<Loaded<SegmentMetadata>> segments;
  std::string segments_problem;  ///< Of their listing.

  [[nodiscard]] bool is_empty() const;
  /// Requires an ideal state. It has no new segments.
  [[nodiscard]] TableSnapshot assemble(const std::string& name, const Loaded<Schema>& schema) const;
};

/// Works out `new_segments` from the table's snapshot before, which is null for a new table.
/// `saw_change` is false if the broker was not looking, and so cannot tell what was just added.
[[nodiscard]] NameMap<Instant> find_new_segments(const TableSnapshot& table,
                                                 const TableSnapshot* before, bool saw_change,
                                                 Instant now);

}  // namespace cuvee
