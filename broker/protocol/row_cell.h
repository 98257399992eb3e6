#pragma once

#include <string_view>

#include "broker/protocol/row_file.h"

// One cell of a row file, as people and their programs spell it.

namespace cuvee {

/// What a column's clear cells show of its spelling, by which its doubtful ones are read:
/// 31/01/2024 settles 01/02/2024, and 1,5 settles 1,234. A column that shows both of a pair settles
/// nothing.
struct CellHabits {
  bool day_first = false;
  bool month_first = false;
  bool decimal_comma = false;
  bool decimal_point = false;

  void learn(Type type, std::string_view text);
};

/// A scalar. The error says what is wrong with the text, and names no column.
[[nodiscard]] Result<Value> read_spelled_value(Type type, std::string_view text,
                                               const CellHabits& habits);

/// Text of any type, an array's too. The error names the column.
[[nodiscard]] Result<Value> read_text_cell(const Field& field, std::string_view text,
                                           const CellHabits& habits, const RowOptions& options);
/// Likewise for valid JSON text.
[[nodiscard]] Result<Value> read_json_cell(const Field& field, std::string_view json,
                                           const RowOptions& options);

/// The position of the field that a header or key means: by its exact name, or else regardless of
/// case, spaces, hyphens and underscores, if that fits only one.
[[nodiscard]] std::optional<std::size_t> match_field(const Schema& schema, std::string_view name);
/// For errors: "id, name, price".
[[nodiscard]] std::string list_field_names(const Schema& schema);

/// Both take UTF-8 with no byte order mark.
[[nodiscard]] Result<Batch> read_csv_text(std::string_view text, const Schema& schema,
                                          const RowOptions& options);
[[nodiscard]] Result<Batch> read_json_text(std::string_view text, const Schema& schema,
                                           const RowOptions& options);

}  // namespace cuvee
