#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "broker/protocol/json.h"
#include "broker/protocol/json_slices.h"
#include "broker/protocol/row_cell.h"
#include "broker/protocol/text.h"

namespace cuvee {

namespace {

class JsonRowReader {
 public:
  JsonRowReader(const Schema& schema, const RowOptions& options, bool takes_other_keys)
      : schema_(schema),
        options_(options),
        takes_other_keys_(takes_other_keys),
        was_named_(schema.fields.size()) {}

  /// Leaves the batch as it was if the row is bad.
  Status append(Batch& batch, std::string_view row) {
    CUVEE_TRY(check_json(row));
    if (!row.starts_with('[') && !row.starts_with('{')) {
      return invalid("a row must be a list or a map");
    }
    CUVEE_ASSIGN(const auto cells, row.starts_with('[') ? list_cells(row) : map_cells(row));
    std::vector<Value> values(cells.size());
    for (std::size_t index = 0; index < cells.size(); ++index) {
      if (!cells[index].empty()) {
        was_named_[index] = true;
        CUVEE_ASSIGN(values[index], read_json_cell(schema_.fields[index], cells[index], options_));
      }
    }
    for (std::size_t index = 0; index < values.size(); ++index) {
      batch.columns[index].append(values[index]);
    }
    return {};
  }

  /// Null if every column was in some row.
  [[nodiscard]] const Field* field_in_no_row(const RowOptions& options) const {
    for (std::size_t index = 0; index < was_named_.size(); ++index) {
      if (!was_named_[index] && options.needs(schema_.fields[index])) {
        return &schema_.fields[index];
      }
    }
    return nullptr;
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
      if (!index && !takes_other_keys_) {
        return invalid(
            fmt::format("there is no column '{}', only {}", key, list_field_names(schema_)));
      }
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
    return fields_by_key_[key] = match_field(schema_, key);
  }

  const Schema& schema_;
  const RowOptions& options_;
  bool takes_other_keys_;
  std::vector<bool> was_named_;
  std::unordered_map<std::string, std::optional<std::size_t>> fields_by_key_;
};

/// As against one row, or the first of many, that is written as a list.
bool is_array_of_rows(std::string_view text) {
  const std::string_view first = take_json_value(text);
  return first.starts_with('[') && trim(text).empty() &&
         trim(first.substr(1)).find_first_of("{[]") == 0;
}

}  // namespace

Result<Batch> read_json_text(std::string_view text, const Schema& schema,
                             const RowOptions& options) {
  const auto line_of = [text](std::string_view part) {
    return std::count(text.begin(), part.begin(), '\n') + 1;
  };
  std::string_view rest = trim(text);
  const bool is_array = is_array_of_rows(rest);
  rest.remove_prefix(is_array ? 1 : 0);
  Batch batch = empty_batch(schema);
  JsonRowReader reader(schema, options, true);
  const std::string_view end = is_array ? "]" : "";
  for (auto row = take_json_value(rest); row != end; row = take_json_value(rest)) {
    if (row.empty()) {
      return invalid(fmt::format("line {}: the array of rows is never closed", line_of(row)));
    }
    if (const Status read = reader.append(batch, row); !read) {
      return invalid(fmt::format("line {}: {}{}", line_of(row),
                                 is_array ? fmt::format("row {}: ", batch.row_count() + 1) : "",
                                 read.error().message));
    }
  }
  const Field* absent = reader.field_in_no_row(options);
  if (absent != nullptr && batch.row_count() > 0) {
    return invalid(fmt::format("line 1: no row has column '{}'", absent->name));
  }
  return batch;
}

Status append_json_row(Batch& batch, const Schema& schema, const Json& row) {
  return JsonRowReader(schema, {}, false).append(batch, dump_json(row));
}

Result<Batch> read_json_rows(const Json& rows, const Schema& schema) {
  if (!rows.is_array()) {
    return invalid("rows must be a list");
  }
  Batch batch = empty_batch(schema);
  for (const Json& row : rows) {
    if (const Status read = append_json_row(batch, schema, row); !read) {
      return invalid(fmt::format("row {}: {}", batch.row_count() + 1, read.error().message));
    }
  }
  return batch;
}

}  // namespace cuvee
