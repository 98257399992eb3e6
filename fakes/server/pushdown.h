#pragma once

#include <vector>

#include "broker/protocol/request.h"
#include "fakes/server/stored_segment.h"

// What can be done with a filter before compute sees a row. Both take one that compiles.

namespace cuvee::fakes {

/// Whether the segment's least and greatest values rule out every row, by Pinot's rules of pruning.
[[nodiscard]] bool excludes_segment(const Expression& filter, const StoredSegment& segment);

struct SplitFilter {
  Database::Condition condition;
  /// The terms of the filter that rows must meet besides.
  std::vector<const Expression*> rest;
};

/// Gives SQLite the terms of an AND that compare a column with literals, wherever its comparison is
/// exactly Pinot's.
[[nodiscard]] SplitFilter split_filter(const Expression& filter, const StoredSegment& segment,
                                       bool null_handling);

}  // namespace cuvee::fakes
