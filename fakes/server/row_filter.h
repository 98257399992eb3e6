#pragma once

#include <optional>
#include <vector>

#include "fakes/server/column_source.h"

namespace cuvee::fakes {

/// A query's filter, in stages: each term of its AND that compares a column with literals, and then
/// all other terms. A stage sees only the rows that are left, so `kind = 'number'` guards a cast as
/// it does in Pinot.
class RowFilter {
 public:
  /// The filter and the source must outlive it.
  RowFilter(const Expression& filter, const ColumnSource& source, Semantics semantics);

  /// For the types that those segments have. A stage whose types are as before costs little.
  [[nodiscard]] QueryStatus compile(std::span<const NamedSegment> segments);
  /// Drops the rows that fail it. Requires compile() for their segment.
  [[nodiscard]] QueryStatus narrow(Selection& selection) const;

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
