#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <unordered_map>
#include <utility>

#include "broker/base/error_prefix.h"
#include "broker/base/json.h"
#include "broker/base/json_slices.h"
#include "broker/base/text.h"
#include "fakes/rows/row_cell.h"

namespace cuvee {

namespace {

/// Reads JSON rows. It splits all rows before it reads any, so that a column's clear cells settle
/// its ambiguous ones.
class JsonRowReader {
 public:
  JsonRowReader(const Schema& schema, const RowOptions& options)
      : schema_(schema),
        options_(options),
        readers_(column_readers(schema, options)),
        was_named_(schema.fields.size()) {}

  /// `row` must be valid JSON, and must outlive the reader.
  Status add(std::string_view row) {
    if (!row.starts_with('[') && !row.starts_with('{')) {
      return invalid("a row must be a list or a map");
    }
    CUVEE_ASSIGN(const auto cells, row.starts_with('[') ? list_cells(row) : map_cells(row));
    for (std::size_t index = 0; index < cells.size(); ++index) {
      was_named_[index] = was_named_[index] || !cells[index].empty();
      readers_[index].learn_json(cells[index]);
    }
    cells_.insert(cells_.end(), cells.begin(), cells.end());
    return {};
  }

  [[nodiscard]] Result<Batch, RowError> read() const {
    Batch batch = empty_batch(schema_);
    for (std::size_t at = 0; at < cells_.size(); ++at) {
      const std::size_t column = at % readers_.size();
      if (const Status read = readers_[column].append_json(cells_[at], batch.columns[column]);
          !read) {
        return RowError{at / readers_.size(), column, read.error().message};
      }
    }
    return batch;
  }

  [[nodiscard]] std::string_view cell(const RowError& error) const {
    return cells_[error.row * readers_.size() + *error.column];
  }

  [[nodiscard]] Status check_columns_are_named() const {
    if (!cells_.empty() && std::ranges::count(was_named_, true) == 0) {
      return invalid(fmt::format("no row has any of the columns {}", list_field_names(schema_)));
    }
    for (std::size_t index = 0; index < was_named_.size() && !cells_.empty(); ++index) {
      if (!was_named_[index] && options_.needs(schema_.fields[index])) {
        return invalid(fmt::format("no row has column '{}'", schema_.fields[index].name));
      }
    }
    return {};
  }

 private:
  using Cells = Result<std::vector<std::string_view>>;

  [[nodiscard]] Cells list_cells(std::string_view row) const {
    std::vector<std::string_view> cells;
    for (std::string_view rest = json_inside(row); !trim(rest).empty();) {
      cells.push_back(take_json_value(rest));
    }
    if (cells.size() != schema_.fields.size()) {
      return invalid(fmt::format("the row has {} values, but there are {} columns: {}",
                                 cells.size(), schema_.fields.size(), list_field_names(schema_)));
    }
    return cells;
  }

  Cells map_cells(std::string_view row) {
    std::vector<std::string_view> cells(schema_.fields.size());
    for (std::string_view rest = json_inside(row); !trim(rest).empty();) {
      const std::string key = json_string_text(take_json_value(rest));
      const std::string_view cell = take_json_value(rest);
      const std::optional<std::size_t> index = field_of(key);
      if (index && !std::exchange(cells[*index], cell).empty()) {
        return invalid(fmt::format("column '{}' is given twice", schema_.fields[*index].name));
      }
    }
    return cells;
  }

  /// Rows repeat their keys, and matching one costs a pass over the schema.
  std::optional<std::size_t> field_of(const std::string& key) {
    if (const auto known = fields_by_key_.find(key); known != fields_by_key_.end()) {
      return known->second;
    }
    return fields_by_key_[key] = match_field(schema_, key, options_);
  }

  const Schema& schema_;
  const RowOptions& options_;
  std::vector<ColumnReader> readers_;
  /// The cells, row after row. A cell that a map leaves out is empty.
  std::vector<std::string_view> cells_;
  std::vector<bool> was_named_;
  std::unordered_map<std::string, std::optional<std::size_t>> fields_by_key_;
};

/// Whether the text is one array of rows, as opposed to rows that are each written as a list.
bool is_array_of_rows(std::string_view text) {
  const std::string_view first = take_json_value(text);
  return first.starts_with('[') && trim(text).empty() &&
         trim(first.substr(1)).find_first_of("{[]") == 0;
}

/// Whether a valid list, which would pass for one row, holds maps that are rows themselves.
bool holds_row_maps(std::string_view list, const Schema& schema) {
  bool names_a_column = false;
  for (std::string_view rest = json_inside(list); !trim(rest).empty();) {
    const std::string_view element = take_json_value(rest);
    if (!element.starts_with('{')) {
      return false;
    }
    for (std::string_view pairs = json_inside(element); !names_a_column && !trim(pairs).empty();) {
      names_a_column =
          match_field(schema, json_string_text(take_json_value(pairs)), {}).has_value();
      std::ignore = take_json_value(pairs);
    }
  }
  return names_a_column;
}

/// Whether a valid list is a header, as some programs write before rows that are lists.
bool names_every_column(std::string_view list, const Schema& schema) {
  std::set<std::optional<std::size_t>> named;
  for (std::string_view rest = json_inside(list); !trim(rest).empty();) {
    const std::string_view element = take_json_value(rest);
    named.insert(element.starts_with('"') ? match_field(schema, json_string_text(element), {})
                                          : std::nullopt);
  }
  return !named.contains(std::nullopt) && named.size() == schema.fields.size() && named.size() > 1;
}

/// The parser counts lines from the start of the row, which is on `line` of the file.
Error json_syntax_error(std::string_view message, std::size_t line) {
  constexpr std::string_view preface = "parse error at line ";
  if (message.starts_with(preface)) {
    std::size_t line_in_row = 1;
    std::from_chars(message.begin() + preface.size(), message.end(), line_in_row);
    line += line_in_row - 1;
    message.remove_prefix(message.find(": ") + 2);
  }
  return invalid(fmt::format("line {}: not valid JSON: {}", line, message));
}

}  // namespace

Result<Batch> read_json_text(std::string_view text, const Schema& schema,
                             const RowOptions& options) {
  const auto line_of = [text](std::string_view part) {
    return line_number_after({text.begin(), part.begin()});
  };
  std::string_view rest = trim(text);
  const bool is_array = is_array_of_rows(rest);
  rest.remove_prefix(is_array ? 1 : 0);
  const auto error_at = [&](std::string_view part, std::size_t row, std::string_view message) {
    return invalid(fmt::format("line {}: {}{}", line_of(part),
                               is_array ? fmt::format("row {}: ", row + 1) : "", message));
  };
  JsonRowReader reader(schema, options);
  const std::string_view end = is_array ? "]" : "";
  std::size_t count = 0;
  for (auto row = take_json_value(rest); row != end; row = take_json_value(rest), ++count) {
    if (row.empty()) {
      return invalid(fmt::format("line {}: the array of rows is never closed", line_of(row)));
    }
    if (const Status valid = check_json(row); !valid) {
      return json_syntax_error(valid.error().message, line_of(row));
    }
    if (!is_array && row.starts_with('[') && holds_row_maps(row, schema)) {
      return error_at(row, count, "an array of rows must be all that its file holds");
    }
    if (count == 0 && row.starts_with('[') && names_every_column(row, schema)) {
      return error_at(
          row, count,
          "this looks like a header; remove it, and keep to the order " + list_field_names(schema));
    }
    if (const Status added = reader.add(row); !added) {
      return error_at(row, count, added.error().message);
    }
  }
  Result<Batch, RowError> batch = reader.read();
  if (!batch) {
    return error_at(reader.cell(batch.error()), batch.error().row, batch.error().message);
  }
  CUVEE_TRY(prefixed(reader.check_columns_are_named(), "line 1: "));
  return *std::move(batch);
}

Result<Batch, RowError> read_json_rows(const Json& rows, const Schema& schema,
                                       const RowOptions& options) {
  const std::string text = dump_json(rows);
  JsonRowReader reader(schema, options);
  std::string_view rest = json_inside(text);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (const Status added = reader.add(take_json_value(rest)); !added) {
      return RowError{row, std::nullopt, added.error().message};
    }
  }
  return reader.read();
}

}  // namespace cuvee
