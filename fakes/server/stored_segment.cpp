#include "fakes/server/stored_segment.h"

#include <algorithm>

#include "broker/compute/stop.h"
#include "broker/protocol/segment.h"

namespace cuvee::fakes {

namespace {

Column with_defaults(Column column, const Field& field) {
  if (!column.has_nulls()) {
    return column;
  }
  const Value fallback = field.default_null_value();
  Column filled(column.type());
  for (std::size_t row = 0; row < column.size(); ++row) {
    column.is_null(row) ? filled.append(fallback) : filled.append_row(column, row);
  }
  return filled;
}

Column null_flags_of(const Column& column) {
  Column flags(Type::boolean);
  for (std::size_t row = 0; row < column.size(); ++row) {
    flags.append_integer(column.is_null(row) ? 1 : 0);
  }
  return flags;
}

void find_extremes(const Column& column, StoredSegment::StoredField& field) {
  if (column.slot_count() == 0) {
    return;
  }
  std::size_t least = 0;
  std::size_t greatest = 0;
  for (std::size_t slot = 1; slot < column.slot_count(); ++slot) {
    least = compare_slots(column, slot, column, least) < 0 ? slot : least;
    greatest = compare_slots(column, slot, column, greatest) > 0 ? slot : greatest;
  }
  field.least = column.element(least);
  field.greatest = column.element(greatest);
}

}  // namespace

Result<StoredSegmentPtr> StoredSegment::load(std::shared_ptr<Database> database,
                                             std::string_view blob, const StopFlag& stop) {
  CUVEE_ASSIGN(Segment segment, decode_segment(blob));
  const std::size_t rows = segment.rows.row_count();
  std::vector<StoredField> fields;
  Batch stored;
  for (const Field& field : segment.schema.fields) {
    Column& column = segment.rows.columns[fields.size()];
    StoredField& place = fields.emplace_back(StoredField{field.name, field.type});
    // Flags get a column even where none is set, so that a table's segments share an SQL table.
    if (segment.schema.keeps_nulls(field, segment.null_handling)) {
      place.null_column = column.has_nulls() ? std::optional(stored.columns.size()) : std::nullopt;
      stored.add(field.name, null_flags_of(column));
    }
    place.column = stored.columns.size();
    stored.add(field.name, with_defaults(std::move(column), field));
    find_extremes(stored.columns.back(), place);
  }

  CUVEE_ASSIGN(const Database::Extent extent, database->allocate(stored.types(), rows));
  auto loaded = std::make_shared<const StoredSegment>(database, extent, std::move(fields));
  for (std::size_t begin = 0; begin < rows; begin += rows_between_stops) {
    if (stop) {
      return Error{Failure::cancelled, "the load was stopped"};
    }
    const Column::Range piece{begin, std::min(rows, begin + rows_between_stops)};
    CUVEE_TRY(database->insert(extent, stored.columns, piece));
  }
  return loaded;
}

StoredSegment::StoredSegment(std::shared_ptr<Database> database, Database::Extent extent,
                             std::vector<StoredField> fields)
    : database_(std::move(database)), extent_(std::move(extent)), fields_(std::move(fields)) {}

StoredSegment::~StoredSegment() { database_->release(std::move(extent_)); }

const StoredSegment::StoredField* StoredSegment::find(std::string_view name) const {
  const auto found = std::ranges::find(fields_, name, &StoredField::name);
  return found == fields_.end() ? nullptr : &*found;
}

Result<std::vector<Column>> StoredSegment::scan(std::span<const StoredField* const> wanted,
                                                const Database::Condition& condition,
                                                Column::Range rows, const StopFlag& stop) const {
  std::vector<std::size_t> numbers;
  std::vector<Column> read;
  for (const StoredField* field : wanted) {
    numbers.push_back(field->column);
    read.emplace_back(field->type);
    if (field->null_column) {
      numbers.push_back(*field->null_column);
      read.emplace_back(Type::boolean);
    }
  }
  CUVEE_ASSIGN(auto places, database_->select(extent_, rows, condition, numbers, read, stop));

  std::vector<Column> columns;
  columns.reserve(wanted.size() + 1);
  auto next = read.begin();
  for (const StoredField* field : wanted) {
    Column& column = columns.emplace_back(std::move(*next++));
    if (field->null_column) {
      const Column& flags = *next++;
      for (std::size_t row = 0; row < places.size(); ++row) {
        if (flags.integer(row) != 0) {
          column.set_null(row);
        }
      }
    }
  }
  columns.push_back(Column::of_integers(Type::int32, std::move(places)));
  return columns;
}

}  // namespace cuvee::fakes
