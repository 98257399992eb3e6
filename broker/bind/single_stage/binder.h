#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "broker/compute/ordering.h"
#include "broker/data/schema.h"
#include "broker/sql/ast.h"

namespace cuvee {

/// A single-stage query in wire expressions, with no star, alias or ordinal left.
struct BoundQuery {
  Layout source;  ///< The table's columns that it uses, virtual ones too.
  std::vector<Expression> select;
  std::vector<std::string> names;    ///< The names of the result's columns.
  std::optional<Expression> where;   ///< A condition, not yet a filter: see to_filter.
  std::optional<Expression> having;  ///< A condition over the groups.
  /// The distinct keys of GROUP BY or DISTINCT. If there are keys or aggregates, then `select`,
  /// `having` and `order_by` are made of them and of literals alone.
  ExpressionList keys;
  ExpressionList aggregates;      ///< The distinct aggregate calls.
  std::vector<SortKey> order_by;  ///< No key is a literal or repeats another.
};

/// Whether the query needs rows of a table. A query that selects only literals does not, unless it
/// reads from cluster(). Pinot ignores all the other clauses of such a query.
[[nodiscard]] bool reads_table(const ast::Query& query);

/// Resolves names and checks the rules of the single-stage dialect.
[[nodiscard]] QueryResult<BoundQuery> bind_query(const ast::Query& query, const Schema& schema,
                                                 Semantics semantics,
                                                 std::span<const ast::Override> overrides = {});

/// Drops the sort keys that cannot change the order: literals, and repeats of an earlier key's
/// expression.
[[nodiscard]] std::vector<SortKey> without_redundant_keys(std::vector<SortKey> keys);

}  // namespace cuvee
