#pragma once

#include <functional>

#include "broker/bind/relation.h"

namespace cuvee {

/// Looks up a table or a table function. It is asked once for each reference, in the query's order.
using TableFinder = std::function<QueryResult<TableFacts>(const ast::Source&)>;

/// Resolves names and types by the rules of the multi-stage dialect. Subqueries become joins.
/// `null_handling` is the option enableNullHandling. Conversions between text and TIMESTAMP name
/// `zone`, so the relation means the same wherever a part of it is computed.
[[nodiscard]] QueryResult<LogicalPlan> bind_multi_stage(const ast::Query& query,
                                                        const TableFinder& find_table,
                                                        bool null_handling, DefaultZone zone = {});

}  // namespace cuvee
