#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "broker/routing/table_routes.h"
#include "broker/wire/request.h"

namespace cuvee {

/// Indexes a table's segments by the times and partitions in their metadata. Gives null if the
/// metadata has nothing to prune by.
///
/// Partitions are always used, since the metadata names their column. Times are used only where
/// `routing.segmentPrunerTypes` has `time`: a segment's range may be that of an earlier time
/// column.
[[nodiscard]] std::shared_ptr<const SegmentIndex> index_segments(const TableRoutes& routes);

struct PrunedRoutes {
  TableRoutesPtr kept;
  std::size_t segments_pruned = 0;
};

/// Gives `routes` without the segments in which `filter`, as servers take it, can match no row. An
/// upsert partition stays or goes whole.
[[nodiscard]] PrunedRoutes prune(const TableRoutesPtr& routes,
                                 const std::optional<Expression>& filter);

}  // namespace cuvee
