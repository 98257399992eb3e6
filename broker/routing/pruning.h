#pragma once

#include <memory>

#include "broker/protocol/request.h"
#include "broker/routing/table_routes.h"

namespace cuvee {

/// What the metadata says of the rows of a table's segments. Null if it says nothing of use.
///
/// Partitions are always used, since the metadata names their column. Times are used only where
/// `routing.segmentPrunerTypes` has `time`: a segment's range may be that of an earlier time
/// column.
[[nodiscard]] std::shared_ptr<const SegmentIndex> index_segments(const TableRoutes& routes);

/// The same routes without the segments in which `filter`, as servers take it, can match no row.
/// An upsert partition stays or goes whole.
[[nodiscard]] TableRoutesPtr prune(const TableRoutesPtr& routes, const Expression& filter);

}  // namespace cuvee
