#pragma once

#include <optional>
#include <string>
#include <vector>

#include "broker/base/json.h"
#include "sim/scenario/problem.h"

namespace cuvee::sim {

/// A response's `resultTable`. Each row is a list as long as `columns` and `types`.
struct AnswerTable {
  std::vector<std::string> columns;
  std::vector<std::string> types;
  Json rows = Json::array();
};

/// Whether a number in a scenario matches one in an answer. It must be equal but for floating-point
/// noise, or be its rounding to six digits or more.
[[nodiscard]] bool is_same_number(const std::string& written, const Json& actual);

/// Compares rows, reading each expected cell by its column's type. Gives nothing if they are the
/// same.
[[nodiscard]] std::optional<Problem> diff_rows(const Json& expected, const AnswerTable& actual,
                                               bool in_order);

/// The indexes of the rows that have no equal on the other side, in order.
struct UnpairedRows {
  std::vector<std::size_t> expected;
  std::vector<std::size_t> actual;
};

[[nodiscard]] UnpairedRows find_unpaired_rows(const Json& expected, const AnswerTable& actual);
/// Finds the rows that differ from the row at the same index on the other side.
[[nodiscard]] UnpairedRows find_misplaced_rows(const Json& expected, const AnswerTable& actual);

/// Writes a cell as text: a string without quotes, and a whole number without a point.
[[nodiscard]] std::string text_of_cell(const Json& cell);

/// A cell or a row in YAML's flow style, so that it can be pasted into the file.
[[nodiscard]] std::string show_value(const Json& value);

/// The first few rows, as a scenario file would have them.
[[nodiscard]] std::vector<std::string> show_rows(const AnswerTable& table);

}  // namespace cuvee::sim
