#pragma once

#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/json.h"
#include "sim/scenario/problem.h"

namespace cuvee::sim {

/// A response's `resultTable`. Each row is a list as long as `columns` and `types`.
struct AnswerTable {
  std::vector<std::string> columns;
  std::vector<std::string> types;
  Json rows = Json::array();
};

/// Whether a number as someone wrote it stands for this one: it is equal but for the noise of
/// floating point, or is its rounding to six digits or more.
[[nodiscard]] bool is_same_number(const std::string& written, const Json& actual);

/// Reads each expected cell by its column's type. Nothing if the rows are the same.
[[nodiscard]] std::optional<Problem> diff_rows(const Json& expected, const AnswerTable& actual,
                                               bool in_order);

/// The places of the rows that have no equal on the other side, in order.
struct UnpairedRows {
  std::vector<std::size_t> expected;
  std::vector<std::size_t> actual;
};

[[nodiscard]] UnpairedRows find_unpaired_rows(const Json& expected, const AnswerTable& actual);
/// The same, where a row can pair only with the one in its own place.
[[nodiscard]] UnpairedRows find_misplaced_rows(const Json& expected, const AnswerTable& actual);

/// A string without quotes, and a whole number without a point.
[[nodiscard]] std::string text_of_cell(const Json& cell);

/// A cell or a row in YAML's flow style, so that it can be pasted into the file.
[[nodiscard]] std::string show_value(const Json& value);

/// The first few rows, as a scenario file would have them.
[[nodiscard]] std::vector<std::string> show_rows(const AnswerTable& table);

}  // namespace cuvee::sim
