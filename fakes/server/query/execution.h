#pragma once

#include <memory>
#include <string>
#include <vector>

#include "broker/data/query_error.h"
#include "broker/data/time_zone.h"
#include "broker/helix/table_config.h"
#include "broker/wire/data_table.h"
#include "broker/wire/request.h"
#include "fakes/server/query/query_shape.h"
#include "fakes/server/query/request_options.h"
#include "fakes/server/stored_segment.h"

namespace cuvee::fakes {

struct NamedSegment {
  std::string name;
  StoredSegmentPtr stored;
  bool is_consuming = false;
  std::int64_t pushed_ms = 0;
  std::vector<std::string> partition_ids = {};
  // The config and the schema of the segment's table, where they are known.
  std::shared_ptr<const TableConfig> config = {};
  std::shared_ptr<const Schema> schema = {};
  /// The checksum of this copy, which differs from its metadata's after a drift.
  std::int64_t crc = 0;
};

/// One request's query together with the segments that it reads. It owns or shares all its data, so
/// that it can run on any thread.
struct QueryExecution {
  QueryShape shape;
  RequestOptions options;
  std::vector<NamedSegment> segments;
  /// The table's present schema, if known. It gives a column's default to the segments that were
  /// built before that column was added.
  std::shared_ptr<const Schema> schema;
  std::string host_name;
  /// The server's other segments of an upsert or dedup table. They are not scanned, but their keys
  /// still hide rows.
  std::vector<NamedSegment> unasked = {};

  /// Runs the query, and returns the rows and the counters of the reply.
  [[nodiscard]] QueryResult<DataTable> run(const StopFlag& stop) const;
};

/// Returns, for each segment of the query, a flag for each row that an upsert or dedup table hides.
/// A segment of any other table has no flags.
///
/// Keys are resolved within a partition, among all of its segments that the server holds, in the
/// order of their pushes. Of the rows of one primary key, dedup keeps the first, and upsert the
/// last with the greatest comparison value.
[[nodiscard]] QueryResult<std::vector<std::vector<bool>>> find_hidden_rows(
    const QueryExecution& execution, const StopFlag& stop);

/// Whether the segment's least and greatest values rule out every row, by Pinot's rules of pruning.
/// The filter must be one that compiles.
[[nodiscard]] bool excludes_segment(const Expression& filter, const StoredSegment& segment,
                                    DefaultZone zone);

}  // namespace cuvee::fakes
