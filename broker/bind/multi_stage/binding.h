#pragma once

#include "broker/bind/multi_stage/bind.h"
#include "broker/bind/multi_stage/scope.h"

// What the parts of the binder share.

namespace cuvee {

struct OutputColumn {
  std::string name;  ///< As the result shows it.
  Term term;         ///< One of the relation's columns.
};

/// A bound query or subquery.
struct BoundRelation {
  Relation relation;
  std::vector<OutputColumn> outputs;
};

/// The state of binding one statement. Its limits count a WITH query again at each use.
class Binding {
 public:
  Binding(const TableFinder& finder, bool handles_nulls, DefaultZone default_zone)
      : find_table(finder), null_handling(handles_nulls), zone(default_zone) {}

  /// Counts a SELECT, a table, a window or the like, each of which adds a few levels to the plan.
  [[nodiscard]] QueryStatus spend_step(ast::Position position);
  /// Goes one level deeper into expressions. ascend() undoes it.
  [[nodiscard]] QueryStatus descend(ast::Position position);
  void ascend() { --depth_; }

  const TableFinder& find_table;
  const bool null_handling;
  const DefaultZone zone;
  ColumnNamer names;
  TermBudget terms{ErrorCode::query_validation};

 private:
  std::size_t steps_ = 0;
  int depth_ = 0;
};

/// What a query may name besides tables.
struct Environment {
  /// An entry of WITH, with the environment in which it was written.
  struct Named {
    const ast::NamedQuery* query;
    const Named* earlier;
    const NameScope* outer;
  };

  Binding* binding;
  const NameScope* outer = nullptr;
  const Named* named = nullptr;
};

/// What FROM gives.
struct BoundSource {
  Relation relation;
  std::vector<ScopeColumn> columns;
};

[[nodiscard]] QueryResult<BoundRelation> bind_subquery(const ast::Query& query, Environment around);
/// Requires a query of the kind `select`. The environment already has the query's WITH entries.
[[nodiscard]] QueryResult<BoundRelation> bind_select(const ast::Query& query, Environment around);
[[nodiscard]] QueryResult<BoundSource> bind_source(const ast::Source& source, Environment around);

/// The output that an item of GROUP BY or ORDER BY names by its position, if it is an integer.
[[nodiscard]] QueryResult<const OutputColumn*> find_ordinal(const ast::Node& node,
                                                            std::span<const OutputColumn> outputs,
                                                            Binding& binding);
/// Applies a query's LIMIT and OFFSET, and these keys.
[[nodiscard]] Relation ordered(Relation input, std::vector<SortKey> keys, const ast::Query& query);

}  // namespace cuvee
