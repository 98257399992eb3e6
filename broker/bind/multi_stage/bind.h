#pragma once

#include <functional>
#include <string>
#include <vector>

#include "broker/bind/multi_stage/typing.h"

namespace cuvee {

struct OutputColumn {
  std::string name;  ///< As the result shows it.
  Term term;         ///< One of the relation's columns.
};

struct BoundRelation {
  Relation relation;
  std::vector<OutputColumn> outputs;
};

/// Looks up a table or a table function. It is asked once for each reference, in the query's order.
using TableFinder = std::function<QueryResult<TableFacts>(const ast::Source&)>;

/// Resolves names and types by the rules of the multi-stage dialect. Subqueries become joins.
/// `null_handling` is the option enableNullHandling. Conversions between text and TIMESTAMP name
/// `zone`, so the relation means the same wherever a part of it is computed.
[[nodiscard]] QueryResult<BoundRelation> bind_relation(const ast::Query& query,
                                                       const TableFinder& find_table,
                                                       bool null_handling, DefaultZone zone = {});

}  // namespace cuvee
