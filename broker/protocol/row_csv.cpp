#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "broker/protocol/row_cell.h"
#include "broker/protocol/text.h"

namespace cuvee {

namespace {

constexpr std::size_t title_lines_max = 50;

/// Without its end, be that LF, CRLF or CR.
std::string_view take_csv_line(std::string_view& text) {
  const auto end = static_cast<std::size_t>(
      std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; }) -
      text.begin());
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(end);
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

/// A file's cells as text, one row of `cells` for each record that is not blank.
struct CsvRecords {
  Column cells{Type::string_array};
  std::vector<std::size_t> lines;
};

class CsvSplitter {
 public:
  explicit CsvSplitter(char delimiter) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser_, delimiter);
  }
  CsvSplitter(const CsvSplitter&) = delete;
  CsvSplitter& operator=(const CsvSplitter&) = delete;
  ~CsvSplitter() { csv_free(&parser_); }

  /// `line` is the number of the text's first line.
  Result<CsvRecords> split_records(std::string_view text, std::size_t line) {
    records_.cells.reserve_text(text.size());
    records_.cells.reserve(std::ranges::count_if(text, [this](unsigned char letter) {
      return letter == '\n' || letter == parser_.delim_char;
    }));
    for (; !text.empty(); ++line) {
      if (parser_.quoted == 0) {
        record_line_ = line;
      }
      if (!feed(take_csv_line(text)) || !feed("\n")) {
        return invalid(fmt::format("line {}: text follows the quote that closes a cell{}", line,
                                   line == record_line_
                                       ? std::string()
                                       : fmt::format(" of the row from line {}", record_line_)));
      }
    }
    if (csv_fini(&parser_, on_cell, on_record, this) != 0) {
      return invalid(fmt::format("line {}: a quoted cell is never closed", record_line_));
    }
    return std::move(records_);
  }

 private:
  bool feed(std::string_view text) {
    while (true) {
      text.remove_prefix(csv_parse(&parser_, text.data(), text.size(), on_cell, on_record, this));
      if (text.empty() || parser_.quoted != 0 || text.front() != '"') {
        return text.empty();
      }
      // Strict mode also refuses a quote inside an unquoted cell, as in 5" disk, which is harmless.
      const auto options = static_cast<unsigned char>(csv_get_opts(&parser_));
      csv_set_opts(&parser_, 0);
      csv_parse(&parser_, "\"", 1, on_cell, on_record, this);
      csv_set_opts(&parser_, options);
      text.remove_prefix(1);
    }
  }

  static void on_cell(void* text, std::size_t size, void* context) {
    auto& self = *static_cast<CsvSplitter*>(context);
    if (size == 0) {
      ++self.empty_cells_;  // Held back until it is known that the record is not blank.
      return;
    }
    self.flush_empty_cells();
    self.records_.cells.append_text({static_cast<const char*>(text), size});
    self.is_blank_ = false;
  }

  static void on_record(int /*terminator*/, void* context) {
    auto& self = *static_cast<CsvSplitter*>(context);
    if (!self.is_blank_) {
      self.flush_empty_cells();
      self.records_.cells.end_array();
      self.records_.lines.push_back(self.record_line_);
    }
    self.empty_cells_ = 0;
    self.is_blank_ = true;
  }

  void flush_empty_cells() {
    for (; empty_cells_ > 0; --empty_cells_) {
      records_.cells.append_text({});
    }
  }

  csv_parser parser_{};
  CsvRecords records_;
  std::size_t record_line_ = 0;
  std::size_t empty_cells_ = 0;
  bool is_blank_ = true;
};

struct CsvHeader {
  char delimiter = ',';
  Column names{Type::string_array};  ///< One row.
  std::size_t matches = 0;
  std::size_t line = 0;
  std::string_view body;
};

/// The first line that names the most columns, by any delimiter.
CsvHeader find_csv_header(std::string_view text, const Schema& schema, const RowOptions& options) {
  const std::string delimiters = options.delimiter ? std::string(1, *options.delimiter) : ",;\t|";
  CsvHeader best;
  for (std::size_t line = 1; line <= title_lines_max && !text.empty(); ++line) {
    const std::string_view candidate = take_csv_line(text);
    for (const char delimiter : delimiters) {
      Result<CsvRecords> records = CsvSplitter(delimiter).split_records(candidate, line);
      std::set<std::size_t> named;
      for (std::size_t slot = 0; records && slot < records->cells.slot_count(); ++slot) {
        if (const auto field = match_field(schema, records->cells.text(slot))) {
          named.insert(*field);
        }
      }
      if (named.size() > best.matches) {
        best = {delimiter, std::move(records->cells), named.size(), line, text};
      }
      if (best.matches == schema.fields.size()) {
        return best;
      }
    }
  }
  return best;
}

/// For each field, its place in a record.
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
    if (const auto field = match_field(schema, header.names.text(place))) {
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

/// Empty cells at the end, of the header or of a row, do not count against it.
Status check_csv_width(const CsvRecords& records, std::size_t row, const Column& names,
                       const RowOptions& options) {
  const Column::Range range = records.cells.slots(row);
  const std::size_t width = range.end - range.begin;
  bool fits = true;
  for (std::size_t place = names.slot_count(); place < width; ++place) {
    fits &= csv_cell(records, row, place).empty();
  }
  for (std::size_t place = width; place < names.slot_count(); ++place) {
    fits &= options.as_pinot_ingests || names.text(place).empty();
  }
  return fits ? Status()
              : invalid(fmt::format("line {}: the row has {} cells, but the header has {}",
                                    records.lines[row], width, names.slot_count()));
}

/// Files that were joined with cat have a header each.
bool repeats_csv_header(const CsvRecords& records, std::size_t row, const Column& names) {
  std::size_t place = 0;
  while (place < names.slot_count() && csv_cell(records, row, place) == names.text(place)) {
    ++place;
  }
  return place == names.slot_count() && place > 1;
}

/// Lines above the header are titles and notes, but sorting a file puts rows there too.
Status check_csv_title(std::string_view text, const CsvHeader& header,
                       const std::vector<std::optional<std::size_t>>& places,
                       const std::vector<ColumnReader>& readers) {
  for (std::size_t line = 1; line < header.line && header.matches > 1; ++line) {
    const auto record = CsvSplitter(header.delimiter).split_records(take_csv_line(text), line);
    if (!record || record->cells.slot_count() != header.names.slot_count()) {
      continue;
    }
    std::size_t values = 0;
    for (std::size_t index = 0; index < places.size(); ++index) {
      const std::string_view cell = csv_cell(*record, 0, places[index]);
      const Result<Value> value = readers[index].read_text(cell);
      values += !cell.empty() && value && !value->is_null() ? 1 : 0;
    }
    if (values == header.matches) {
      return invalid(fmt::format(
          "line {}: this could be a row, but stands above the header on line {}; move or remove it",
          line, header.line));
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
  }
  CUVEE_ASSIGN(const auto places, place_csv_fields(header, schema, options));
  CUVEE_ASSIGN(const CsvRecords records,
               CsvSplitter(header.delimiter).split_records(header.body, header.line + 1));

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
  for (std::size_t row = 0; row < records.lines.size(); ++row) {
    if (repeats_csv_header(records, row, header.names)) {
      continue;
    }
    CUVEE_TRY(check_csv_width(records, row, header.names, options));
    for (std::size_t index = 0; index < places.size(); ++index) {
      const std::string_view cell = csv_cell(records, row, places[index]);
      if (const Status read = readers[index].append_text(cell, batch.columns[index]); !read) {
        return invalid(fmt::format("line {}: {}", records.lines[row], read.error().message));
      }
    }
  }
  return batch;
}

}  // namespace cuvee
