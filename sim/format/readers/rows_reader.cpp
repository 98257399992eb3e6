#include "sim/format/readers/table_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "broker/base/containers.h"
#include "broker/base/text.h"
#include "sim/faults/words.h"
#include "sim/format/readers/fields.h"

namespace cuvee::sim {
namespace {

/// Scalars stay text, so that the column's type decides what they mean.
Json cell_of(const Yaml& cell, Type type) {
  if (cell.kind == Yaml::Kind::scalar) {
    for (const auto& [yaml, usual] :
         {std::pair(".inf", "Infinity"), {"-.inf", "-Infinity"}, {".nan", "NaN"}}) {
      if (storage_of(type) == Storage::real && equals_ignoring_case(cell.text, yaml)) {
        return usual;
      }
    }
    return cell.text;
  }
  if (cell.kind != Yaml::Kind::list || !is_array(type)) {
    return to_json(cell);
  }
  return transformed(cell.items,
                     [type](const Yaml& item) { return cell_of(item, element_type(type)); });
}

/// Gives a row's cell for each field, or null where a map leaves the field out.
Read<std::vector<const Yaml*>> cells_of(const Yaml& row, const RowLayout& layout,
                                        std::size_t own_fields) {
  const Schema& schema = layout.schema;
  if (row.kind != Yaml::Kind::list && row.kind != Yaml::Kind::map) {
    return row.mistake("a row is a list of values, or a map from column to value");
  }
  if (row.kind == Yaml::Kind::list && row.items.size() != schema.fields.size() &&
      row.items.size() != own_fields) {
    return row.mistake(
        fmt::format("the table has {} columns, but this row has {}", own_fields, row.items.size()));
  }
  std::vector<const Yaml*> cells(schema.fields.size());
  for (std::size_t index = 0; index < row.items.size(); ++index) {
    const Field* field = row.kind == Yaml::Kind::list
                             ? &schema.fields[index]
                             : schema.find_ignoring_case(row.keys[index].text);
    if (field == nullptr) {
      return unknown_column(row.keys[index], schema);
    }
    if (row.kind == Yaml::Kind::map && field->name != row.keys[index].text &&
        std::ranges::count(layout.options.exact_columns, field->name) > 0) {
      continue;
    }
    if (std::exchange(cells[field - schema.fields.data()], &row.items[index]) != nullptr) {
      return row.keys[index].mistake(fmt::format("the column '{}' is given twice", field->name));
    }
  }
  return cells;
}

Read<Batch> read_yaml_rows(std::span<const Yaml> rows, const RowLayout& layout,
                           std::size_t own_fields) {
  const Schema& schema = layout.schema;
  Json lists = Json::array();
  for (const Yaml& row : rows) {
    CUVEE_ASSIGN(const auto cells, cells_of(row, layout, own_fields));
    Json& values = lists.emplace_back(Json::array());
    for (std::size_t index = 0; index < cells.size(); ++index) {
      values.push_back(cells[index] != nullptr ? cell_of(*cells[index], schema.fields[index].type)
                                               : Json());
    }
  }
  Result<Batch, RowError> batch = read_json_rows(lists, schema, layout.options);
  if (!batch) {
    const auto& [row, column, message] = batch.error();
    return (column ? *(*cells_of(rows[row], layout, own_fields))[*column] : rows[row])
        .mistake(message);
  }
  return *std::move(batch);
}

}  // namespace

Read<Batch> read_table_data(const Yaml& map, const Schema& schema, const TableConfig& config,
                            const ReaderHooks& hooks) {
  const Yaml* written = map.find("table_config");
  CUVEE_ASSIGN(const RowLayout layout,
               located(written != nullptr ? *written : map, hooks.layout_of(config, schema)));
  CUVEE_ASSIGN(const Yaml* given, either_key(map, "rows", "file"));
  if (given == nullptr) {
    return empty_batch(layout.schema);
  }
  if (given == map.find("file")) {
    CUVEE_ASSIGN(const std::string content, as_file_content(*given));
    Result<Batch> rows = read_row_file(content, layout.schema, layout.options);
    if (!rows) {
      return given->mistake(fmt::format("{}: {}", given->as_path(), rows.error().message));
    }
    return std::move(*rows);
  }
  CUVEE_ASSIGN(const auto rows, as_items(*given));
  return read_yaml_rows(rows, layout, schema.fields.size());
}

Mistake unknown_column(const Yaml& name, const Schema& schema) {
  return name.mistake(unknown("column", name.text, transformed(schema.fields, &Field::name)));
}

}  // namespace cuvee::sim
