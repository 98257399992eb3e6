#pragma once

#include "broker/data/time_zone.h"
#include "broker/wire/request.h"
#include "fakes/server/stored_segment.h"

namespace cuvee::fakes {

/// Whether the segment's least and greatest values rule out every row, by Pinot's rules of pruning.
/// The filter must be one that compiles.
[[nodiscard]] bool excludes_segment(const Expression& filter, const StoredSegment& segment,
                                    DefaultZone zone);

}  // namespace cuvee::fakes
