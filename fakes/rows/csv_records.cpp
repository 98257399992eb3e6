#include "fakes/rows/csv_records.h"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>

namespace cuvee {

namespace {

/// A header's cells may have line breaks, but a title's stray quote must not swallow the file.
constexpr std::size_t wrapped_header_bytes_max = 64 << 10;

class CsvSplitter {
 public:
  explicit CsvSplitter(char delimiter) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser_, delimiter);
  }
  CsvSplitter(const CsvSplitter&) = delete;
  CsvSplitter& operator=(const CsvSplitter&) = delete;
  ~CsvSplitter() { csv_free(&parser_); }

  Result<CsvRecords> split_records(std::string_view text, std::size_t line, bool has_one_column) {
    records_.cells.reserve_text(text.size());
    records_.cells.reserve(std::ranges::count_if(text, [this](unsigned char letter) {
      return letter == '\n' || letter == parser_.delim_char;
    }));
    for (; !text.empty(); ++line) {
      const std::string_view next = take_csv_line(text);
      // An empty quoted cell tells a row of one null from a blank line.
      is_blank_ = is_blank_ && !(has_one_column && parser_.quoted == 0 && next == "\"\"");
      CUVEE_TRY(feed_line(next, line));
    }
    if (csv_fini(&parser_, on_cell, on_record, this) != 0) {
      return invalid(fmt::format("line {}: a quoted cell is never closed", record_line_));
    }
    return std::move(records_);
  }

  CsvRecords take_record(std::string_view& text, std::size_t& line) {
    bool is_sound = feed_line(take_csv_line(text), line++).has_value();
    const std::size_t after_first = text.size();
    while (is_sound && parser_.quoted != 0) {
      const bool goes_on = !text.empty();
      const std::string_view next = take_csv_line(text);
      is_sound = goes_on && after_first - text.size() <= wrapped_header_bytes_max &&
                 feed_line(next, line++);
    }
    return is_sound ? std::move(records_) : CsvRecords();
  }

 private:
  Status feed_line(std::string_view text, std::size_t line) {
    if (parser_.quoted == 0) {
      record_line_ = line;
      // Each of the files that were joined with cat brings its own byte order mark.
      text.remove_prefix(text.starts_with("\uFEFF") ? 3 : 0);
    }
    if (feed(text) && feed("\n")) {
      return {};
    }
    return invalid(fmt::format("line {}: text follows the quote that closes a cell{}", line,
                               line == record_line_
                                   ? std::string()
                                   : fmt::format(" of the row from line {}", record_line_)));
  }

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

}  // namespace

std::string_view take_csv_line(std::string_view& text) {
  const auto end = static_cast<std::size_t>(
      std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; }) -
      text.begin());
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(end);
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

CsvRecords take_csv_record(std::string_view& text, char delimiter, std::size_t& line) {
  return CsvSplitter(delimiter).take_record(text, line);
}

Result<CsvRecords> split_csv(std::string_view text, char delimiter, std::size_t line,
                             bool has_one_column) {
  return CsvSplitter(delimiter).split_records(text, line, has_one_column);
}

}  // namespace cuvee
