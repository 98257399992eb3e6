#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "broker/data/date_time_format.h"
#include "broker/data/json_rewriting.h"
#include "fakes/rows/row_file.h"

// Reads the cells of a data file, in the spellings that people and their programs use.

namespace cuvee {

/// The conventions that a column's unambiguous cells reveal, by which its ambiguous cells are read:
/// 31/01/2024 settles 01/02/2024, and 1,5 settles 1,234. A column that shows two opposite
/// conventions settles nothing.
struct ColumnConventions {
  bool day_first = false;
  bool month_first = false;
  bool month_first_with_dots = false;
  bool decimal_comma = false;
  bool decimal_point = false;
  bool comma_in_lists = false;  ///< As in `1,5;2`, so that `1,5` alone is one number.

  void learn(Type type, std::string_view text);
};

/// Reads one scalar. The error says what is wrong with the text, and names no column.
[[nodiscard]] Result<Value> read_spelled_value(Type type, std::string_view text,
                                               const ColumnConventions& conventions);

/// Reads the cells of one field. Pass every cell to learn() first, so that ambiguous cells can be
/// settled. Errors name the column. The field and the options must outlive the reader.
class ColumnReader {
 public:
  ColumnReader(const Field& field, const RowOptions& options);

  void learn(std::string_view text);
  /// Reads a cell of any type, arrays included.
  [[nodiscard]] Result<Value> read_text(std::string_view text) const;
  /// Appends what read_text() gives, or a null for empty text.
  [[nodiscard]] Status append_text(std::string_view text, Column& column) const;
  /// learn_json() and append_json() take valid JSON text, or empty text for a null.
  void learn_json(std::string_view json);
  [[nodiscard]] Status append_json(std::string_view json, Column& column) const;

 private:
  [[nodiscard]] bool append_plain(std::string_view text, Column& column) const;
  [[nodiscard]] std::string_view as_stored(std::string_view string) const;
  [[nodiscard]] Result<Value> from_text(std::string_view text) const;
  [[nodiscard]] Result<Value> from_json(std::string_view json) const;
  [[nodiscard]] Result<Value> json_scalar(std::string_view json) const;
  [[nodiscard]] Result<Value> scalar(std::string_view text) const;
  [[nodiscard]] Value document(std::string_view json, JsonFractions fractions) const;
  [[nodiscard]] Result<Value> respelled_time(std::string_view text) const;
  [[nodiscard]] bool means_null(std::string_view text) const;
  [[nodiscard]] Result<Value> gather(std::vector<Value> elements) const;
  [[nodiscard]] Result<Value> judge(Result<Value> value) const;

  const Field& field_;
  Type element_;
  const RowOptions& options_;
  /// Set only for a time column whose format is a pattern, such as yyyy-MM-dd.
  std::optional<DateTimeFormat> pattern_;
  ColumnConventions conventions_;
};

/// Makes a reader for each field of the schema.
[[nodiscard]] std::vector<ColumnReader> column_readers(const Schema& schema,
                                                       const RowOptions& options);

/// The name without case, spaces, hyphens and underscores, for lenient matching.
[[nodiscard]] std::string folded_name(std::string_view name);
/// The position of the field that a header or key means: by its exact name, or else by the folded
/// one, if that fits only one that is not among the options' `exact_columns`.
[[nodiscard]] std::optional<std::size_t> match_field(const Schema& schema, std::string_view name,
                                                     const RowOptions& options);
/// Lists the fields for an error message: "id, name, price".
[[nodiscard]] std::string list_field_names(const Schema& schema);

/// The number of the line on which `text`, the start of a file, ends.
[[nodiscard]] std::size_t line_number_after(std::string_view text);

/// read_csv_text() and read_json_text() take UTF-8 with no byte order mark.
[[nodiscard]] Result<Batch> read_csv_text(std::string_view text, const Schema& schema,
                                          const RowOptions& options);
[[nodiscard]] Result<Batch> read_json_text(std::string_view text, const Schema& schema,
                                           const RowOptions& options);

}  // namespace cuvee
