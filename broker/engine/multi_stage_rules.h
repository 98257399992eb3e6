#pragma once

#include <vector>

#include "broker/plan/plan.h"
#include "broker/routing/query_route.h"
#include "broker/scatter/harvest.h"

// Where a multi-stage query is looked up, or fails, otherwise than a single-stage one.

namespace cuvee {

/// The header and the option must agree on a database, and a table outside it is not found: 190.
/// Gives the reference with that database as its header.
[[nodiscard]] QueryResult<TableReference> within_one_database(const TableReference& reference);
/// By that rule. A table that is not there gives 190 too.
[[nodiscard]] QueryResult<NamedTable> look_up_in_one_database(const ClusterSnapshot& cluster,
                                                              const TableReference& reference);

/// As Pinot does for a logical table: disabled members and lost segments go unmentioned.
void hide_lost_rows(QueryRoute& route);

/// By the row counts of its segments' metadata.
[[nodiscard]] double estimate_rows(const QueryRoute& route);

/// Adds the counters of a harvest that has lapses, and gives the one error that stands for them.
[[nodiscard]] QueryError report_failed_stage(const Harvest& harvest, BrokerResponse& response);
/// Makes each 305 a 235, and drops what several leaves have each said. `errors` is sorted.
void reword_for_multi_stage(std::vector<QueryError>& errors);

[[nodiscard]] MultiStageStatistics multi_stage_statistics(const Plan& plan, const Workspace& work);

}  // namespace cuvee
