#pragma once

#include <memory>

#include "broker/compute/evaluator.h"
#include "broker/wire/data_table.h"
#include "fakes/server/query/query_shape.h"
#include "fakes/server/query/request_options.h"

namespace cuvee::fakes {

/// Builds a reply's rows from the rows that pass the filter, segment after segment. It drops rows
/// and groups wherever a real server does.
class Collector {
 public:
  virtual ~Collector() = default;

  /// Adds rows, and returns how many of them count as scanned.
  virtual QueryResult<std::size_t> add(const Batch& rows) = 0;
  virtual QueryStatus end_segment() { return {}; }
  /// Whether any further row would be ignored.
  [[nodiscard]] virtual bool is_full() const = 0;
  /// Returns the reply's rows, and sets the flags in `metadata` that describe them.
  virtual QueryResult<Batch> finish(Metadata& metadata) = 0;
};

/// What a collector is made from. The referenced objects must outlive the collector.
struct CollectorSetup {
  const QueryShape& shape;
  const RequestOptions& options;
  const StopFlag& stop;
};

[[nodiscard]] QueryResult<std::unique_ptr<Collector>> collect_selection(CollectorSetup setup,
                                                                        const Layout& input);
/// Makes the collector for DISTINCT, aggregation and GROUP BY.
[[nodiscard]] QueryResult<std::unique_ptr<Collector>> collect_groups(CollectorSetup setup,
                                                                     const Layout& input);

}  // namespace cuvee::fakes
