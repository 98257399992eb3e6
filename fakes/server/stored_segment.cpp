#include "fakes/server/stored_segment.h"

#include <algorithm>

#include "fakes/rows/segment.h"

namespace cuvee::fakes {

namespace {

Column with_defaults(Column column, const Field& field, bool keeps_flags) {
  if (!column.has_nulls()) {
    return column;
  }
  const Value fallback = field.default_null_value();
  Column filled(column.type());
  for (std::size_t row = 0; row < column.size(); ++row) {
    column.is_null(row) ? filled.append(fallback) : filled.append_row(column, row);
    if (keeps_flags && column.is_null(row)) {
      filled.set_null(row);
    }
  }
  return filled;
}

StoredSegment::StoredField describe_stored(const Field& field, const Column& column) {
  if (column.slot_count() == 0) {
    return {field.name, field.type};
  }
  const auto [least, greatest] = extreme_slots(column);
  return {field.name, field.type, column.element(least), column.element(greatest)};
}

}  // namespace

Result<StoredSegmentPtr> StoredSegment::load(std::shared_ptr<ChunkStore> store,
                                             std::string_view blob, const StopFlag& stop) {
  CUVEE_ASSIGN(Segment segment, decode_segment(blob));
  const std::size_t rows = segment.rows.row_count();
  std::vector<StoredField> fields;
  for (const Field& field : segment.schema.fields) {
    Column& column = segment.rows.columns[fields.size()];
    column = with_defaults(std::move(column), field,
                           segment.schema.keeps_nulls(field, segment.null_handling));
    fields.push_back(describe_stored(field, column));
    fields.back().is_key = std::ranges::count(segment.schema.primary_key, field.name) > 0;
  }

  CUVEE_ASSIGN(const ChunkStore::Extent extent, store->allocate(pieces_of(rows) * fields.size()));
  auto loaded = std::make_shared<const StoredSegment>(store, extent, rows, std::move(fields));
  for (std::size_t piece = 0; piece < loaded->piece_count(); ++piece) {
    if (stop.is_raised()) {
      return Error{Failure::cancelled, "the load was stopped"};
    }
    const auto [begin, end] = loaded->rows_of(piece);
    CUVEE_TRY(store->insert(loaded->first_chunk_of(piece), segment.rows.slice(begin, end).columns));
  }
  return loaded;
}

StoredSegment::StoredSegment(std::shared_ptr<ChunkStore> store, ChunkStore::Extent extent,
                             std::size_t row_count, std::vector<StoredField> fields)
    : store_(std::move(store)), extent_(extent), row_count_(row_count), fields_(std::move(fields)) {
  for (const StoredField& field : fields_) {
    by_name_.push_back(&field);
  }
  std::ranges::sort(by_name_, {}, &StoredField::name);
}

StoredSegment::~StoredSegment() { store_->release(extent_); }

Column::Range StoredSegment::rows_of(std::size_t piece) const {
  return {piece * piece_rows, std::min((piece + 1) * piece_rows, row_count_)};
}

std::int64_t StoredSegment::first_chunk_of(std::size_t piece) const {
  return extent_.first + static_cast<std::int64_t>(piece * fields_.size());
}

const StoredSegment::StoredField* StoredSegment::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(by_name_, name, {}, &StoredField::name);
  return found != by_name_.end() && (*found)->name == name ? *found : nullptr;
}

QueryResult<Column> StoredSegment::read(const StoredField& field, std::size_t piece) const {
  Result<Column> chunk =
      store_->select(first_chunk_of(piece) + (&field - fields_.data()), field.type);
  if (!chunk) {
    return QueryError{ErrorCode::query_execution, chunk.error().message};
  }
  return *std::move(chunk);
}

}  // namespace cuvee::fakes
