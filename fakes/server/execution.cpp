#include "fakes/server/execution.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/compute/filter.h"
#include "broker/compute/stop.h"
#include "broker/runtime/probe.h"
#include "fakes/server/collector.h"
#include "fakes/server/json_index.h"
#include "fakes/server/primary_keys.h"
#include "fakes/server/pushdown.h"

namespace cuvee::fakes {

namespace {

constexpr const char* row_number_column = "$docId";
/// A scan begins with a small piece, since a LIMIT may need no more.
constexpr std::size_t first_piece_rows = 256;

/// The last column of `rows` has their numbers.
Batch without_hidden(const Batch& rows, const std::vector<bool>& hidden) {
  std::vector<RowIndex> shown;
  for (RowIndex row = 0; row < rows.row_count(); ++row) {
    if (!hidden[rows.columns.back().integer(row)]) {
      shown.push_back(row);
    }
  }
  return rows.take(shown);
}

/// One run of an Execution.
class SegmentSweep {
 public:
  SegmentSweep(const Execution& execution, const StopFlag& stop)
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
    // The least of no strings is null even without null handling. Empty text would win the merge.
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

  /// What SQLite leaves of the filter, and the columns to read.
  struct Rest {
    std::vector<const Expression*> terms;
    Layout layout;
    std::optional<Evaluator> filter;
  };

  QueryStatus prepare() {
    expand_star();
    projected_ = shape_.projected_columns();
    if (shape_.filter) {
      collect_columns(*shape_.filter, filtered_);
      CUVEE_ASSIGN(const Layout layout, layout_of(filtered_));
      CUVEE_TRY(compile_filter(*shape_.filter, layout, semantics_));
    }
    CUVEE_ASSIGN(const Layout layout, layout_of(projected_));
    const auto collect =
        shape_.kind == QueryShape::Kind::selection ? collect_selection : collect_groups;
    CUVEE_ASSIGN(collector_, collect({shape_, execution_.options, stop_}, layout));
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

  /// Those columns, and last the rows' numbers, so that no batch is without a column.
  [[nodiscard]] QueryResult<Layout> layout_of(const std::vector<std::string>& names) const {
    Layout layout;
    for (const std::string& name : names) {
      CUVEE_ASSIGN(const Type type, type_of(name));
      layout.add(Expression::identifier(name), type);
    }
    layout.add(Expression::identifier(row_number_column), Type::int32);
    return layout;
  }

  [[nodiscard]] QueryResult<Type> type_of(const std::string& name) const {
    if (name == row_number_column) {
      return Type::int32;
    }
    for (const NamedSegment& segment : execution_.segments) {
      if (const auto* field = segment.stored->find(name)) {
        return field->type;
      }
    }
    CUVEE_ASSIGN(const Column none, constant_column(name, {}, 0));
    return none.type();
  }

  /// A column that the segment does not store.
  [[nodiscard]] QueryResult<Column> constant_column(const std::string& name,
                                                    const NamedSegment& segment,
                                                    std::size_t rows) const {
    if (name == "$hostName" || name == "$segmentName") {
      return Column::repeat(
          Value::string(name == "$hostName" ? execution_.host_name : segment.name), rows);
    }
    if (name == "$partitionId") {
      std::vector<Value> ids;
      for (const std::string& id : segment.partition_ids) {
        ids.push_back(Value::string(id));
      }
      ids.resize(std::max<std::size_t>(ids.size(), 1), Value::string(""));
      return Column::repeat(Value::array(Type::string_array, std::move(ids)), rows);
    }
    const Field* field = execution_.schema ? execution_.schema->find(name) : nullptr;
    if (field == nullptr) {
      return QueryError{ErrorCode::query_execution, "Failed to find column: " + name};
    }
    Column column = Column::repeat(field->default_null_value(), rows);
    for (std::size_t row = 0; semantics_.null_handling && row < rows; ++row) {
      column.set_null(row);
    }
    return column;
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
    const bool by_value = shape_.filter && excludes_segment(*shape_.filter, stored);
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
    count(Key::entries_scanned_post_filter, scanned * projected_.size());
    return collector_->end_segment();
  }

  /// Most segments leave the same terms, and a long IN list is dear to compile.
  QueryStatus compile_rest(const std::vector<const Expression*>& terms) {
    if (rest_ && rest_->terms == terms) {
      return {};
    }
    Expression all = Expression::call("AND", {});
    for (const Expression* term : terms) {
      all.operands.push_back(*term);
    }
    std::vector<std::string> names = projected_;
    collect_columns(all, names);
    CUVEE_ASSIGN(Layout layout, layout_of(names));
    std::optional<Evaluator> filter;
    if (!terms.empty()) {
      CUVEE_ASSIGN(filter,
                   compile_filter(terms.size() == 1 ? all.operands[0] : all, layout, semantics_));
    }
    rest_ = {terms, std::move(layout), std::move(filter)};
    return {};
  }

  /// Gives the rows that count as scanned.
  QueryResult<std::size_t> scan(const NamedSegment& segment, const std::vector<bool>& hidden) {
    const StoredSegment& stored = *segment.stored;
    const SplitFilter split = shape_.filter
                                  ? split_filter(*shape_.filter, stored, semantics_.null_handling)
                                  : SplitFilter();
    CUVEE_TRY(compile_rest(split.rest));
    const auto& [terms, layout, rest] = *rest_;

    std::size_t scanned = 0;
    for (Column::Range piece; piece.end < stored.row_count() && !collector_->is_full();) {
      CUVEE_TRY(check_stop(stop_));
      const std::size_t size = std::clamp(4 * piece.end, first_piece_rows, rows_between_stops);
      piece = {piece.end, std::min(piece.end + size, stored.row_count())};
      count(Key::entries_scanned_in_filter, (piece.end - piece.begin) * filtered_.size());
      CUVEE_ASSIGN(Batch rows, read(segment, layout, split.condition, piece));
      if (!hidden.empty()) {
        rows = without_hidden(rows, hidden);
      }
      if (rest) {
        CUVEE_ASSIGN(const std::vector<RowIndex> matches, matching_rows(*rest, rows));
        // The collector's layout lacks the columns that only the filter reads.
        const auto kept = static_cast<std::ptrdiff_t>(projected_.size());
        rows.names.erase(rows.names.begin() + kept, rows.names.end() - 1);
        rows.columns.erase(rows.columns.begin() + kept, rows.columns.end() - 1);
        rows = rows.take(matches);
      }
      CUVEE_ASSIGN(const std::size_t taken, collector_->add(rows));
      scanned += taken;
    }
    return scanned;
  }

  [[nodiscard]] QueryResult<Batch> read(const NamedSegment& segment, const Layout& layout,
                                        const Database::Condition& condition,
                                        Column::Range piece) const {
    std::vector<const StoredSegment::StoredField*> fields;
    for (const Expression& column : layout.columns) {
      if (const auto* field = segment.stored->find(column.name)) {
        fields.push_back(field);
      }
    }
    Result<std::vector<Column>> found = segment.stored->scan(fields, condition, piece, stop_);
    if (!found) {
      return QueryError{ErrorCode::query_execution, found.error().message};
    }
    const Column& numbers = found->back();
    auto next = found->begin();
    Batch rows;
    for (const Expression& column : layout.columns) {
      if (segment.stored->find(column.name) != nullptr) {
        rows.add(column.name, std::move(*next++));
      } else if (column.name == row_number_column) {
        rows.add(column.name, numbers);
      } else {
        CUVEE_ASSIGN(Column constant, constant_column(column.name, segment, numbers.size()));
        rows.add(column.name, std::move(constant));
      }
    }
    if (rows.types() != layout.types) {
      return QueryError{
          ErrorCode::merge_response,
          fmt::format("The column types of segment {} differ from the others'", segment.name)};
    }
    return rows;
  }

  /// With no segment to learn from, a real server calls all but aggregates STRING, and leaves out
  /// the columns that are only sorted by.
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

  const Execution& execution_;
  QueryShape shape_;  ///< With `*` expanded.
  const StopFlag& stop_;
  std::optional<Rest> rest_;
  std::shared_ptr<const TableConfig> checked_config_;
  Semantics semantics_{.null_handling = execution_.options.null_handling};
  std::vector<std::string> projected_;
  std::vector<std::string> filtered_;
  std::unique_ptr<Collector> collector_;
  Metadata metadata_;
};

}  // namespace

QueryResult<DataTable> Execution::run(const StopFlag& stop) const {
  return SegmentSweep(*this, stop).run();
}

}  // namespace cuvee::fakes
