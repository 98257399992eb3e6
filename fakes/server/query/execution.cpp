#include "fakes/server/query/execution.h"

#include <algorithm>
#include <numeric>

#include "broker/base/probe.h"
#include "broker/compute/stop.h"
#include "fakes/server/query/collector.h"
#include "fakes/server/query/json_index.h"
#include "fakes/server/query/row_filter.h"

namespace cuvee::fakes {

namespace {

/// The positions of the rows of a piece that no other row hides. Nothing is hidden if `hidden` is
/// empty.
std::vector<RowIndex> shown_rows(Column::Range piece, const std::vector<bool>& hidden) {
  std::vector<RowIndex> rows(piece.end - piece.begin);
  std::iota(rows.begin(), rows.end(), 0);
  if (!hidden.empty()) {
    std::erase_if(rows, [&](RowIndex row) { return hidden[piece.begin + row]; });
  }
  return rows;
}

/// Runs one QueryExecution: it prunes, filters and collects each segment in turn, and keeps Pinot's
/// counters.
class QueryExecutor {
 public:
  QueryExecutor(const QueryExecution& execution, const StopFlag& stop)
      : execution_(execution), shape_(execution.shape), stop_(stop) {}

  QueryResult<DataTable> run() {
    CUVEE_TRY(prepare());
    for (const MetadataKey key :
         {Key::docs_scanned, Key::entries_scanned_in_filter, Key::entries_scanned_post_filter,
          Key::segments_queried, Key::segments_processed, Key::segments_matched, Key::total_docs,
          Key::segments_pruned_by_server, Key::segments_pruned_invalid,
          Key::segments_pruned_by_limit, Key::segments_pruned_by_value}) {
      count(key, 0);
    }
    CUVEE_ASSIGN(const auto hidden, find_hidden_rows(execution_, stop_));
    for (std::size_t index = 0; index < hidden.size(); ++index) {
      CUVEE_TRY(visit(execution_.segments[index], hidden[index]));
    }
    DataTable reply{.has_null_bitmaps = semantics_.null_handling};
    CUVEE_ASSIGN(reply.rows, collector_->finish(metadata_));
    // The minimum of no strings is null even without null handling, since empty text would win the
    // broker's merge.
    for (const Column& column :
         std::span(reply.rows->columns)
             .subspan(std::min(shape_.keys.size(), reply.rows->columns.size()))) {
      reply.has_null_bitmaps |= !shape_.aggregates.empty() && column.has_nulls();
    }
    if (metadata_.number(Key::segments_processed) == 0) {
      CUVEE_PROBE("server.all_segments_pruned");
      forget_types(*reply.rows);
      metadata_.numbers.erase(Key::sorted);
    }
    reply.metadata = std::move(metadata_);
    return reply;
  }

 private:
  using Key = MetadataKey;

  QueryStatus prepare() {
    expand_star();
    if (shape_.filter) {
      collect_columns(*shape_.filter, filtered_);
      CUVEE_TRY(filter_.emplace(*shape_.filter, source_, semantics_).compile(execution_.segments));
    }
    CUVEE_ASSIGN(layout_, source_.layout_of(shape_.projected_columns(), execution_.segments));
    const auto collect =
        shape_.kind == QueryShape::Kind::selection ? collect_selection : collect_groups;
    CUVEE_ASSIGN(collector_, collect({shape_, execution_.options, stop_}, layout_));
    return {};
  }

  void expand_star() {
    if (shape_.keys != std::vector{Expression::identifier("*")}) {
      return;
    }
    shape_.keys.clear();
    if (!execution_.segments.empty()) {
      for (const auto& field : execution_.segments[0].stored->fields()) {
        shape_.keys.push_back(Expression::identifier(field.name));
      }
    }
    std::ranges::sort(shape_.keys, {}, &Expression::name);
  }

  QueryStatus check_indexes(const NamedSegment& segment) {
    if (!segment.config || std::exchange(checked_config_, segment.config) == segment.config) {
      return {};
    }
    for (const Expression& aggregate : shape_.aggregates) {
      CUVEE_TRY(check_json_indexes(aggregate, *segment.config));
    }
    return shape_.filter ? check_json_indexes(*shape_.filter, *segment.config) : QueryStatus();
  }

  QueryStatus visit(const NamedSegment& segment, const std::vector<bool>& hidden) {
    CUVEE_TRY(check_indexes(segment));
    const StoredSegment& stored = *segment.stored;
    count_segment(segment, Key::segments_queried, Key::consuming_segments_queried);
    // Pinot never stores a duplicate, but it does store the rows that an upsert has replaced.
    const bool is_dedup = segment.config && !segment.config->is_upsert;
    count(Key::total_docs,
          stored.row_count() - (is_dedup ? std::count(hidden.begin(), hidden.end(), true) : 0));
    const bool by_value =
        shape_.filter && excludes_segment(*shape_.filter, stored, semantics_.zone);
    const bool by_limit = shape_.kind == QueryShape::Kind::selection && !shape_.filter &&
                          collector_->is_full() && metadata_.number(Key::segments_processed) > 0;
    if (stored.row_count() == 0 || by_value || by_limit) {
      count(Key::segments_pruned_by_server, 1);
      count(by_value ? Key::segments_pruned_by_value : Key::segments_pruned_by_limit,
            stored.row_count() == 0 ? 0 : 1);
      return {};
    }
    count_segment(segment, Key::segments_processed, Key::consuming_segments_processed);
    CUVEE_ASSIGN(const std::size_t scanned, scan(segment, hidden));
    if (scanned > 0) {
      count_segment(segment, Key::segments_matched, Key::consuming_segments_matched);
    }
    count(Key::docs_scanned, scanned);
    count(Key::entries_scanned_post_filter, scanned * (layout_.columns.size() - 1));
    return collector_->end_segment();
  }

  /// Scans a segment, and returns the number of rows that count as scanned.
  QueryResult<std::size_t> scan(const NamedSegment& segment, const std::vector<bool>& hidden) {
    const StoredSegment& stored = *segment.stored;
    if (filter_) {
      CUVEE_TRY(filter_->compile({&segment, 1}));
    }
    std::size_t scanned = 0;
    for (std::size_t piece = 0; piece < stored.piece_count() && !collector_->is_full(); ++piece) {
      CUVEE_TRY(check_stop(stop_));
      const Column::Range range = stored.rows_of(piece);
      count(Key::entries_scanned_in_filter, (range.end - range.begin) * filtered_.size());
      RowSelection selection{segment, piece, shown_rows(range, hidden)};
      if (filter_) {
        CUVEE_TRY(filter_->narrow(selection));
      }
      if (!selection.rows.empty()) {
        CUVEE_ASSIGN(const Batch rows, source_.read(layout_, selection));
        CUVEE_ASSIGN(const std::size_t taken, collector_->add(rows));
        scanned += taken;
      }
    }
    return scanned;
  }

  /// With no segment to take types from, a real server gives every column but the aggregates the
  /// type STRING, and leaves out the columns that are only sorted by.
  void forget_types(Batch& rows) const {
    if (shape_.kind == QueryShape::Kind::selection) {
      rows = {};
      for (const Expression& item : execution_.shape.keys) {
        rows.add(to_string(item), Column(Type::string));
      }
    } else {
      std::fill_n(rows.columns.begin(), shape_.keys.size(), Column(Type::string));
    }
  }

  void count(MetadataKey key, std::size_t amount) {
    metadata_.numbers[key] += static_cast<std::int64_t>(amount);
  }

  void count_segment(const NamedSegment& segment, MetadataKey key, MetadataKey consuming_key) {
    count(key, 1);
    if (segment.is_consuming) {
      count(consuming_key, 1);
    }
  }

  const QueryExecution& execution_;
  QueryShape shape_;  ///< The query's shape, with `*` expanded.
  const StopFlag& stop_;
  ColumnSource source_{execution_};
  std::optional<RowFilter> filter_;
  Layout layout_;  ///< The layout of the projected columns and $docId.
  std::shared_ptr<const TableConfig> checked_config_;
  Semantics semantics_ = execution_.options.semantics();
  ExpressionList filtered_;
  std::unique_ptr<Collector> collector_;
  Metadata metadata_;
};

}  // namespace

QueryResult<DataTable> QueryExecution::run(const StopFlag& stop) const {
  return QueryExecutor(*this, stop).run();
}

}  // namespace cuvee::fakes
