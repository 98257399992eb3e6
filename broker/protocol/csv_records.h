#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "broker/protocol/column.h"

// CSV text cut into cells, before any of them has a meaning.

namespace cuvee {

/// A file's cells as text, one row of `cells` for each record that is not blank.
struct CsvRecords {
  Column cells{Type::string_array};
  std::vector<std::size_t> lines;
};

/// Without its end, be that LF, CRLF or CR.
std::string_view take_csv_line(std::string_view& text);

/// Takes the record with which `text` begins, and adds its lines to `line`. A bad one has no cells.
[[nodiscard]] CsvRecords take_csv_record(std::string_view& text, char delimiter, std::size_t& line);

/// `line` is the number of the text's first line.
[[nodiscard]] Result<CsvRecords> split_csv(std::string_view text, char delimiter, std::size_t line,
                                           bool has_one_column);

}  // namespace cuvee
