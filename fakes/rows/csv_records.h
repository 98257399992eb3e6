#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "broker/data/column.h"

// Splits CSV text into cells, without interpreting them.

namespace cuvee {

/// A file's cells as text, one row of `cells` for each record that is not blank.
struct CsvRecords {
  Column cells{Type::string_array};
  std::vector<std::size_t> lines;
};

/// Removes the first line from `text`, and returns it without its LF, CRLF or CR.
std::string_view take_csv_line(std::string_view& text);

/// Removes the first record from `text`, and adds the number of its lines to `line`. A malformed
/// record has no cells.
[[nodiscard]] CsvRecords take_csv_record(std::string_view& text, char delimiter, std::size_t& line);

/// Splits the whole text into records. `line` is the number of its first line.
[[nodiscard]] Result<CsvRecords> split_csv(std::string_view text, char delimiter, std::size_t line,
                                           bool has_one_column);

}  // namespace cuvee
