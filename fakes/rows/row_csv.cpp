#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "fakes/rows/csv_records.h"
#include "fakes/rows/row_cell.h"
#include "fakes/rows/suspect_rows.h"

namespace cuvee {

namespace {

constexpr std::size_t title_lines_max = 50;

struct CsvHeader {
  char delimiter = ',';
  Column names{Type::string_array};  ///< The header's cells, as one row.
  std::size_t matches = 0;
  std::size_t line = 0;
  std::string_view body;
  std::size_t body_line = 1;

  /// The number of columns, without the nameless ones at the end.
  [[nodiscard]] std::size_t width() const {
    std::size_t named = names.slot_count();
    while (named > 0 && names.text(named - 1).empty()) {
      --named;
    }
    return named;
  }
};

/// Finds the header: the first line that names the most columns, by any delimiter.
CsvHeader find_csv_header(std::string_view text, const Schema& schema, const RowOptions& options) {
  const std::string delimiters = options.delimiter ? std::string(1, *options.delimiter) : ",;\t|";
  CsvHeader best;
  for (std::size_t line = 1; line <= title_lines_max && !text.empty();
       ++line, take_csv_line(text)) {
    for (const char delimiter : delimiters) {
      std::string_view body = text;
      std::size_t body_line = line;
      CsvRecords record = take_csv_record(body, delimiter, body_line);
      std::set<std::size_t> named;
      for (std::size_t slot = 0; slot < record.cells.slot_count(); ++slot) {
        if (const auto field = match_field(schema, record.cells.text(slot), options)) {
          named.insert(*field);
        }
      }
      if (named.size() > best.matches) {
        best = {delimiter, std::move(record.cells), named.size(), line, body, body_line};
      }
      if (best.matches == schema.fields.size()) {
        return best;
      }
    }
  }
  return best;
}

/// Returns the position of each field in a record.
Result<std::vector<std::optional<std::size_t>>> place_csv_fields(const CsvHeader& header,
                                                                 const Schema& schema,
                                                                 const RowOptions& options) {
  const std::size_t line = std::max<std::size_t>(header.line, 1);
  if (header.matches == 0) {
    return invalid(fmt::format(
        "line 1: no header names any of the columns {}; a CSV file needs one, and JSON begins with "
        "'[' or '{{'",
        list_field_names(schema)));
  }
  std::vector<std::optional<std::size_t>> places(schema.fields.size());
  for (std::size_t place = 0; place < header.names.slot_count(); ++place) {
    if (const auto field = match_field(schema, header.names.text(place), options)) {
      if (places[*field]) {
        return invalid(fmt::format("line {}: the header names column '{}' twice", line,
                                   schema.fields[*field].name));
      }
      places[*field] = place;
    }
  }
  for (std::size_t index = 0; index < places.size(); ++index) {
    if (!places[index] && options.needs(schema.fields[index])) {
      return invalid(fmt::format("line {}: the header lacks column '{}'; it has {}", line,
                                 schema.fields[index].name, to_string(header.names.value(0))));
    }
  }
  return places;
}

std::string_view csv_cell(const CsvRecords& records, std::size_t row,
                          std::optional<std::size_t> place) {
  const Column::Range range = records.cells.slots(row);
  return place && range.begin + *place < range.end ? records.cells.text(range.begin + *place)
                                                   : std::string_view();
}

/// Empty cells at the end of a row do not count against it.
Status check_csv_width(const CsvRecords& records, std::size_t row, std::size_t header_width,
                       const RowOptions& options) {
  const Column::Range range = records.cells.slots(row);
  const std::size_t width = range.end - range.begin;
  for (std::size_t place = header_width; place < width; ++place) {
    if (!csv_cell(records, row, place).empty()) {
      return invalid(
          fmt::format("line {}: the row has {} cells, but the header has no name for cell {}",
                      records.lines[row], width, place + 1));
    }
  }
  if (width < header_width && !options.as_pinot_ingests) {
    return invalid(fmt::format("line {}: the row has {} cells, but the header has {}",
                               records.lines[row], width, header_width));
  }
  return {};
}

/// Recognises repeats of the header, which files that were joined with cat have.
class HeaderRepeats {
 public:
  HeaderRepeats(const Column& names, const std::vector<std::optional<std::size_t>>& places)
      : names_(names) {
    for (std::size_t place = 0; place < names.slot_count(); ++place) {
      folded_.insert(folded_name(names.text(place)));
    }
    folded_.erase("");
    for (const std::optional<std::size_t> place : places) {
      if (place) {
        places_.push_back(*place);
      }
    }
    // One matching cell proves nothing, so a second column is compared too.
    for (std::size_t place = 0; places_.size() == 1 && place < names.slot_count(); ++place) {
      if (place != places_[0] && !names.text(place).empty()) {
        places_.push_back(place);
      }
    }
  }

  /// Whether the row repeats the header. The names in another case or order could also be data, so
  /// that is an error.
  [[nodiscard]] Result<bool> is_repeat(const CsvRecords& records, std::size_t row) const {
    if (places_.size() == 1) {
      return false;
    }
    std::set<std::string> found;
    bool is_same = true;
    for (const std::size_t place : places_) {
      const std::string_view cell = csv_cell(records, row, place);
      std::string name = folded_name(cell);
      if (!folded_.contains(name)) {
        return false;
      }
      found.insert(std::move(name));
      is_same &= cell == names_.text(place);
    }
    if (!is_same && found.size() == places_.size()) {
      return invalid(fmt::format(
          "line {}: this looks like a second header, unlike the first; load each part by itself",
          records.lines[row]));
    }
    return is_same;
  }

 private:
  const Column& names_;
  std::vector<std::size_t> places_;  ///< The positions of the cells that are compared.
  std::set<std::string> folded_;
};

/// A title fills one cell with text, and a spreadsheet pads it to the table's width.
bool could_be_a_row(const CsvRecords& record, const std::vector<std::optional<std::size_t>>& places,
                    const std::vector<ColumnReader>& readers) {
  std::size_t filled = 0;
  bool has_typed_value = false;
  for (std::size_t index = 0; index < places.size(); ++index) {
    if (const std::string_view cell = csv_cell(record, 0, places[index]); !cell.empty()) {
      const Result<Value> value = readers[index].read_text(cell);
      if (!value) {
        return false;
      }
      ++filled;
      has_typed_value |= !value->is_null() && element_type(value->type()) != Type::string;
    }
  }
  return filled > 1 || has_typed_value;
}

/// Lines above the header are titles and notes, but sorting a file puts rows there too.
Status check_csv_title(std::string_view text, const CsvHeader& header,
                       const std::vector<std::optional<std::size_t>>& places,
                       const std::vector<ColumnReader>& readers) {
  for (std::size_t line = 1; line < header.line; ++line, take_csv_line(text)) {
    std::string_view rest = text;
    std::size_t next_line = line;
    const CsvRecords record = take_csv_record(rest, header.delimiter, next_line);
    if (record.cells.slot_count() == header.names.slot_count() &&
        could_be_a_row(record, places, readers)) {
      return invalid(fmt::format(
          "line {}: this could be a row, but stands above the header on line {}; move or remove it",
          line, header.line));
    }
  }
  return {};
}

/// `sources` has the record of each row.
Status check_suspect_rows(const Batch& rows, const std::vector<RowIndex>& sources,
                          const CsvRecords& records,
                          const std::vector<std::optional<std::size_t>>& places) {
  const auto refuse = [&](const SuspectRow& suspect, std::string_view column = {}) {
    return invalid(
        fmt::format("line {}: {}{}", records.lines[sources[suspect.row]], column, suspect.message));
  };
  const auto is_called_total = [&](std::size_t row) {
    const auto [begin, end] = records.cells.slots(sources[row]);
    bool is_called = false;
    for (std::size_t slot = begin; slot < end; ++slot) {
      is_called |= is_total_label(records.cells.text(slot));
    }
    return is_called;
  };
  if (const std::optional<SuspectRow> total = find_total_row(rows, is_called_total)) {
    return refuse(*total);
  }
  for (std::size_t index = 0; index < places.size(); ++index) {
    if (rows.columns[index].type() != Type::timestamp) {
      continue;
    }
    const auto cell_at = [&](std::size_t row) {
      return csv_cell(records, sources[row], places[index]);
    };
    if (const std::optional<SuspectRow> time = find_suspect_time(rows.columns[index], cell_at)) {
      return refuse(*time, fmt::format("column '{}' (TIMESTAMP): ", rows.names[index]));
    }
  }
  return {};
}

}  // namespace

Result<Batch> read_csv_text(std::string_view text, const Schema& schema,
                            const RowOptions& options) {
  CsvHeader header =
      find_csv_header(options.header.empty() ? text : options.header, schema, options);
  if (!options.header.empty()) {
    header.line = 0;
    header.body = text;
    header.body_line = 1;
  }
  CUVEE_ASSIGN(const auto places, place_csv_fields(header, schema, options));
  const std::size_t width = header.width();
  CUVEE_ASSIGN(const CsvRecords records,
               split_csv(header.body, header.delimiter, header.body_line, width == 1));

  std::vector<ColumnReader> readers = column_readers(schema, options);
  std::vector<std::size_t> text_sizes(places.size());
  for (std::size_t row = 0; row < records.lines.size(); ++row) {
    for (std::size_t index = 0; index < places.size(); ++index) {
      const std::string_view cell = csv_cell(records, row, places[index]);
      readers[index].learn(cell);
      text_sizes[index] += cell.size();
    }
  }
  CUVEE_TRY(check_csv_title(text, header, places, readers));
  Batch batch = empty_batch(schema);
  for (std::size_t index = 0; index < places.size(); ++index) {
    batch.columns[index].reserve(records.lines.size());
    batch.columns[index].reserve_text(text_sizes[index]);
  }
  const HeaderRepeats repeats(header.names, places);
  std::vector<RowIndex> sources;
  sources.reserve(records.lines.size());
  for (std::size_t row = 0; row < records.lines.size(); ++row) {
    CUVEE_ASSIGN(const bool is_header, repeats.is_repeat(records, row));
    if (is_header) {
      continue;
    }
    sources.push_back(static_cast<RowIndex>(row));
    CUVEE_TRY(check_csv_width(records, row, width, options));
    for (std::size_t index = 0; index < places.size(); ++index) {
      const std::string_view cell = csv_cell(records, row, places[index]);
      if (const Status read = readers[index].append_text(cell, batch.columns[index]); !read) {
        return invalid(fmt::format("line {}: {}", records.lines[row], read.error().message));
      }
    }
  }
  if (!options.bad_cells_are_null) {
    CUVEE_TRY(check_suspect_rows(batch, sources, records, places));
  }
  return batch;
}

}  // namespace cuvee
