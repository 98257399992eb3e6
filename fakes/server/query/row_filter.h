#pragma once

#include <optional>
#include <vector>

#include "fakes/server/query/column_source.h"

namespace cuvee::fakes {

/// Applies a query's filter in stages: one for each term of its AND that compares a column with
/// literals, and a last one for all other terms. A stage sees only the rows that are left, so `kind
/// = 'number'` guards a cast as it does in Pinot.
class RowFilter {
 public:
  /// `filter` and `source` must outlive this object.
  RowFilter(const Expression& filter, const ColumnSource& source, Semantics semantics);

  /// Compiles the stages for the column types of `segments`. A stage whose types have not changed
  /// is kept.
  [[nodiscard]] QueryStatus compile(std::span<const NamedSegment> segments);
  /// Drops the selected rows that fail the filter. Requires compile() for their segment.
  [[nodiscard]] QueryStatus narrow(RowSelection& selection) const;

 private:
  struct Stage {
    std::vector<const Expression*> terms;
    ExpressionList columns = {};
    Layout layout = {};
    std::optional<Evaluator> test = {};
  };

  void sort_terms(const Expression& filter, Stage& rest);

  const ColumnSource& source_;
  Semantics semantics_;
  std::vector<Stage> stages_;
};

}  // namespace cuvee::fakes
