#pragma once

#include <string>
#include <vector>

#include "broker/data/schema.h"
#include "broker/sql/ast.h"

// The changes that Pinot's settings make to a query as it was written, before it is bound.

namespace cuvee {

/// Which aggregates of a single-stage query stand for others.
struct AggregateRewrites {
  /// The cluster's default.hyperloglog.log2m, for a HyperLogLog whose size is not written.
  std::optional<int> hll_log2m;
  /// The columns whose distinct count is the sum of each segment's.
  std::vector<std::string> segment_partitioned_columns;
  bool counts_distinct_by_bitmap = false;  ///< enable.distinct.count.bitmap.override
  bool approximates = false;               ///< useApproximateFunction
  bool keeps_column_types = false;         ///< autoRewriteAggregationType

  bool operator==(const AggregateRewrites&) const = default;
};

[[nodiscard]] QueryStatus rewrite_aggregates(ast::Query& query, const Schema& schema,
                                             const AggregateRewrites& rewrites);

/// Makes one quote of every two that a string literal holds, as Pinot's single-stage parser does
/// under pinot.query.sse.parsing.legacy.literal.unescaping.
void unescape_quotes_again(ast::Query& query);

/// Honours filteredAggregationsSkipEmptyGroups, at any depth: a GROUP BY whose aggregates all have
/// a FILTER gives only the groups in which some row passes one.
void skip_empty_groups(ast::Query& query);

}  // namespace cuvee
