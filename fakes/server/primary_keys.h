#pragma once

#include <memory>
#include <span>
#include <vector>

#include "broker/protocol/query_error.h"
#include "broker/protocol/table_config.h"
#include "fakes/server/execution.h"

namespace cuvee::fakes {

/// For each segment, a flag for each row that an upsert or dedup table hides; none for a segment of
/// another table. Segments are taken in the order of their pushes. Of the rows of one primary key,
/// dedup keeps the first, and upsert the last with the greatest comparison value.
[[nodiscard]] QueryResult<std::vector<std::vector<bool>>> find_hidden_rows(
    std::span<const NamedSegment> segments, bool skips_upsert, const StopFlag& stop);

}  // namespace cuvee::fakes
