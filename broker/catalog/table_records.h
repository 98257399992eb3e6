#pragma once

#include <string>

#include "broker/catalog/loaded.h"
#include "broker/catalog/snapshot.h"

namespace cuvee {

/// The records of one physical table as last read, which need not agree with each other yet.
struct TableRecords {
  Loaded<SegmentStates> ideal_state;
  Loaded<SegmentStates> external_view;
  Loaded<TableConfig> config;
  Loaded<Lineage> lineage;

  [[nodiscard]] bool is_empty() const;
  /// Makes a snapshot with no summaries and no new segments. Requires an ideal state.
  [[nodiscard]] TableSnapshot assemble(const std::string& name, const Loaded<Schema>& schema) const;
};

/// Works out `new_segments` from the table's previous snapshot, which is null for a new table.
/// `saw_change` is false if the broker was not watching, and so cannot tell what was just added.
[[nodiscard]] NameMap<Instant> find_new_segments(const TableSnapshot& table,
                                                 const TableSnapshot* before, bool saw_change,
                                                 Instant now);

}  // namespace cuvee
