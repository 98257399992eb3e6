#pragma once

#include <memory>

#include "broker/compute/evaluator.h"
#include "broker/protocol/data_table.h"
#include "fakes/server/query_shape.h"
#include "fakes/server/request_options.h"

namespace cuvee::fakes {

/// Makes a reply's rows from those that pass the filter, segment after segment. It loses rows and
/// groups wherever a real server does.
class Collector {
 public:
  virtual ~Collector() = default;

  /// Gives how many of the rows count as scanned.
  virtual QueryResult<std::size_t> add(const Batch& rows) = 0;
  virtual QueryStatus end_segment() { return {}; }
  /// Whether it would ignore any further row.
  [[nodiscard]] virtual bool is_full() const = 0;
  /// Also sets the flags that describe the rows.
  virtual QueryResult<Batch> finish(Metadata& metadata) = 0;
};

/// All but the layout must outlive the collector.
struct CollectorSetup {
  const QueryShape& shape;
  const RequestOptions& options;
  const StopFlag& stop;
};

[[nodiscard]] QueryResult<std::unique_ptr<Collector>> collect_selection(CollectorSetup setup,
                                                                        const Layout& input);
/// For DISTINCT, aggregation and GROUP BY.
[[nodiscard]] QueryResult<std::unique_ptr<Collector>> collect_groups(CollectorSetup setup,
                                                                     const Layout& input);

}  // namespace cuvee::fakes
