#include "fakes/server/query/column_source.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/containers.h"

namespace cuvee::fakes {

namespace {

constexpr std::string_view row_number_column = "$docId";

}  // namespace

QueryResult<Layout> ColumnSource::layout_of(const ExpressionList& columns,
                                            std::span<const NamedSegment> segments) const {
  Layout layout;
  for (const Expression& column : columns) {
    CUVEE_ASSIGN(const Type type, type_of(column.name, segments));
    layout.add(column, type);
  }
  layout.add(Expression::identifier(std::string(row_number_column)), Type::int32);
  return layout;
}

bool ColumnSource::fits(const Layout& layout, std::span<const NamedSegment> segments) const {
  return std::ranges::equal(layout.columns, layout.types, [&](const Expression& column, Type type) {
    const QueryResult<Type> found = type_of(column.name, segments);
    return found && *found == type;
  });
}

QueryStatus ColumnSource::cache(const Layout& layout, RowSelection& selection) {
  const StoredSegment& stored = *selection.segment.stored;
  for (const Expression& column : layout.columns) {
    if (const auto* field = stored.find(column.name); field && !selection.cached.contains(field)) {
      CUVEE_ASSIGN(selection.cached[field], stored.read(*field, selection.piece));
    }
  }
  return {};
}

QueryResult<Type> ColumnSource::type_of(const std::string& name,
                                        std::span<const NamedSegment> segments) const {
  if (name == row_number_column) {
    return Type::int32;
  }
  for (const NamedSegment& segment : segments) {
    if (const auto* field = segment.stored->find(name)) {
      return field->type;
    }
  }
  CUVEE_ASSIGN(const Column none, constant_column(name, {}, 0));
  return none.type();
}

QueryResult<Batch> ColumnSource::read(const Layout& layout, const RowSelection& selection) const {
  Batch rows;
  rows.names.reserve(layout.columns.size());
  rows.columns.reserve(layout.columns.size());
  for (const Expression& identifier : layout.columns) {
    CUVEE_ASSIGN(Column column, read(identifier.name, selection));
    if (column.type() != layout.types[rows.columns.size()]) {
      return QueryError{ErrorCode::merge_response,
                        fmt::format("The column types of segment {} differ from the others'",
                                    selection.segment.name)};
    }
    rows.add(identifier.name, std::move(column));
  }
  return rows;
}

QueryResult<Column> ColumnSource::read(const std::string& name,
                                       const RowSelection& selection) const {
  const auto& [segment, piece, rows, cached] = selection;
  if (const auto* field = segment.stored->find(name)) {
    if (const auto kept = cached.find(field); kept != cached.end()) {
      return rows.size() == kept->second.size() ? kept->second : kept->second.take(rows);
    }
    CUVEE_ASSIGN(Column all, segment.stored->read(*field, piece));
    return rows.size() == all.size() ? std::move(all) : all.take(rows);
  }
  if (name != row_number_column) {
    return constant_column(name, segment, rows.size());
  }
  const auto first = static_cast<std::int64_t>(segment.stored->rows_of(piece).begin);
  std::vector<std::int64_t> numbers(rows.size());
  std::ranges::transform(rows, numbers.begin(), [first](RowIndex row) { return first + row; });
  return Column::of_integers(Type::int32, std::move(numbers));
}

/// Makes a column that the segment does not store, with one value in every row.
QueryResult<Column> ColumnSource::constant_column(const std::string& name,
                                                  const NamedSegment& segment,
                                                  std::size_t rows) const {
  if (name == "$hostName" || name == "$segmentName") {
    return Column::repeat(Value::string(name == "$hostName" ? execution_.host_name : segment.name),
                          rows);
  }
  if (name == "$partitionId") {
    std::vector<Value> ids = transformed(segment.partition_ids, Value::string);
    ids.resize(std::max<std::size_t>(ids.size(), 1), Value::string(""));
    return Column::repeat(Value::array(Type::string_array, std::move(ids)), rows);
  }
  const Field* field = execution_.schema ? execution_.schema->find(name) : nullptr;
  if (field == nullptr) {
    return QueryError{ErrorCode::query_execution, "Failed to find column: " + name};
  }
  Column column = Column::repeat(field->default_null_value(), rows);
  for (std::size_t row = 0; execution_.options.null_handling && row < rows; ++row) {
    column.set_null(row);
  }
  return column;
}

}  // namespace cuvee::fakes
