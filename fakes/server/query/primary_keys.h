#pragma once

#include <vector>

#include "broker/data/query_error.h"
#include "broker/helix/table_config.h"
#include "fakes/server/query/execution.h"

namespace cuvee::fakes {

/// Returns, for each segment of the query, a flag for each row that an upsert or dedup table hides.
/// A segment of any other table has no flags.
///
/// Keys are resolved within a partition, among all of its segments that the server holds, in the
/// order of their pushes. Of the rows of one primary key, dedup keeps the first, and upsert the
/// last with the greatest comparison value.
[[nodiscard]] QueryResult<std::vector<std::vector<bool>>> find_hidden_rows(
    const QueryExecution& execution, const StopFlag& stop);

}  // namespace cuvee::fakes
