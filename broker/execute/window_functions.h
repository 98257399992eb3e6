#pragma once

#include <optional>
#include <vector>

#include "broker/bind/relation.h"
#include "broker/compute/aggregates/aggregate.h"
#include "broker/execute/workspace.h"

namespace cuvee {

/// The partition and the peers of each row of a sorted batch.
struct WindowBounds {
  std::vector<Column::Range> partitions;  ///< For each row.
  std::vector<Column::Range> peers;       ///< For each row, the rows that tie with it.
};

/// One call with OVER, compiled.
class WindowFunction {
 public:
  /// `has_order` says whether the window has an ORDER BY.
  [[nodiscard]] static QueryResult<WindowFunction> compile(const WindowCall& call, bool has_order,
                                                           const Layout& input);

  [[nodiscard]] QueryResult<Column> evaluate(const Batch& rows, const WindowBounds& bounds,
                                             const Execution& execution) const;

 private:
  WindowCall call_;
  std::optional<Aggregate> aggregate_;
  std::vector<Evaluator> operands_;
};

}  // namespace cuvee
