#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "broker/compute/evaluator.h"
#include "fakes/server/query/execution.h"

namespace cuvee::fakes {

/// Some rows of one piece of a segment.
struct RowSelection {
  const NamedSegment& segment;
  std::size_t piece = 0;
  std::vector<RowIndex> rows;  ///< The rows' positions within the piece, in order.
  /// Whole columns of the piece that ColumnSource::cache() has read.
  std::map<const StoredSegment::StoredField*, Column> cached = {};
};

/// Reads the columns that a query can name: stored columns, virtual ones such as $docId, and
/// columns that were added to the schema after a segment was built.
class ColumnSource {
 public:
  /// `execution` must outlive the source.
  explicit ColumnSource(const QueryExecution& execution) : execution_(execution) {}

  /// The layout of `columns` followed by $docId, so that no batch is without a column. Each column
  /// has its type in the first of `segments` that stores it.
  [[nodiscard]] QueryResult<Layout> layout_of(const ExpressionList& columns,
                                              std::span<const NamedSegment> segments) const;
  /// Whether layout_of() would give the types that `layout` has.
  [[nodiscard]] bool fits(const Layout& layout, std::span<const NamedSegment> segments) const;
  /// Keeps the layout's stored columns in `selection`, so that later reads of them skip SQLite.
  [[nodiscard]] static QueryStatus cache(const Layout& layout, RowSelection& selection);
  /// Reads the layout's columns of the selected rows. Fails if the segment's types differ from the
  /// layout's.
  [[nodiscard]] QueryResult<Batch> read(const Layout& layout, const RowSelection& selection) const;

 private:
  [[nodiscard]] QueryResult<Type> type_of(const std::string& name,
                                          std::span<const NamedSegment> segments) const;
  [[nodiscard]] QueryResult<Column> read(const std::string& name,
                                         const RowSelection& selection) const;
  [[nodiscard]] QueryResult<Column> constant_column(const std::string& name,
                                                    const NamedSegment& segment,
                                                    std::size_t rows) const;

  const QueryExecution& execution_;
};

}  // namespace cuvee::fakes
