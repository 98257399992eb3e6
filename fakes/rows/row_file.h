#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "broker/data/column.h"
#include "broker/data/schema.h"

// Rows that users bring, read by a schema's types. Each reader gives one column for each field, in
// the schema's order, with nulls as nulls. As in Pinot's ingestion, NaN becomes null, -0.0 becomes
// 0.0, decimals lose trailing zeros, JSON is rewritten, an empty array is null, and a STRING ends
// at its first NUL or its field's maximum length.
//
// Booleans may be true/false, t/f, yes/no, y/n, on/off or 1/0; integers 12.0, 1e3 or 1,234,567;
// timestamps milliseconds, ISO 8601, 2024/01/31, 31 Jan 2024, or 31/01/2024 when it, or another
// cell of its column, shows which number is the month. What is ambiguous or does not fit its column
// is an error.

namespace cuvee {

inline constexpr std::size_t row_file_bytes_max = std::size_t{1} << 30;

enum class RowFormat : std::uint8_t {
  detect,  ///< The content decides.
  csv,
  json,  ///< An array of rows, or one row after another as in JSON Lines.
};

struct RowOptions {
  RowFormat format = RowFormat::detect;
  /// If absent, it is whichever of comma, semicolon, tab and bar makes the header name the most
  /// columns.
  std::optional<char> delimiter = {};
  /// Separates the elements of a multi-value cell that is text. A JSON array works there too.
  char element_delimiter = ';';
  /// The header line to assume for a CSV file that has none.
  std::string header = {};
  /// Pinot's ingestion fills with nulls a column that the file lacks and a row that is short. When
  /// false, both are errors. A file may always have more columns than the schema.
  bool as_pinot_ingests = false;
  /// Pinot's continueOnError: a cell that does not fit becomes null.
  bool bad_cells_are_null = false;
  /// Columns that a file may always lack.
  std::vector<std::string> optional_columns = {};
  /// Columns that only a header or key of exactly their name stands for.
  std::vector<std::string> exact_columns = {};
  /// The rows come from Pinot, so their JSON columns are not rewritten again.
  bool keeps_json_text = false;
  /// If this column's format is a pattern, its dates are checked, and dates in other spellings are
  /// converted to the pattern.
  std::string time_column = {};

  [[nodiscard]] bool needs(const Field& field) const;
};

/// Reads CSV, JSON or JSON Lines, gzipped or not. Headers and keys match in any case and order, and
/// lines above a CSV header are skipped. An error in the text begins "line N: ".
[[nodiscard]] Result<Batch> read_row_file(std::string_view bytes, const Schema& schema,
                                          const RowOptions& options = {});

/// The schema's columns, with no rows.
[[nodiscard]] Batch empty_batch(const Schema& schema);

struct RowError {
  std::size_t row = 0;  ///< Rows and columns count from 0.
  std::optional<std::size_t> column;
  std::string message;
};

/// Reads a JSON array of rows, each a list in the schema's order or a map. A string is read by its
/// column's type, so YAML scalars can be passed as strings.
[[nodiscard]] Result<Batch, RowError> read_json_rows(const nlohmann::json& rows,
                                                     const Schema& schema,
                                                     const RowOptions& options = {});

}  // namespace cuvee
