#include "broker/protocol/row_doubts.h"

#include <absl/strings/ascii.h>
#include <absl/time/civil_time.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "broker/protocol/text.h"

namespace cuvee {

namespace {

/// A spreadsheet adds up the exact numbers, and saves the rounded ones.
constexpr double total_tolerance = 1e-3;

double amount_in(const Column& column, std::size_t row) {
  if (column.type() == Type::decimal) {
    return column.is_null(row) ? 0 : column.decimal(row).to_double();
  }
  return column.storage() == Storage::real ? column.real(row)
                                           : static_cast<double>(column.integer(row));
}

/// As milliseconds, all of these fall within the first seven weeks of 1970.
std::optional<std::string_view> likelier_meaning(std::int64_t number) {
  if (number >= 20'000 && number <= 80'000) {
    return "a spreadsheet's count of days";
  }
  if (number >= 1900'01'01 && number <= 2100'12'31) {
    const absl::CivilDay day(number / 10'000, number / 100 % 100, number % 100);
    if (day.month() == number / 100 % 100 && day.day() == number % 100) {
      return "a year, month and day";
    }
  }
  if (number >= 1'000'000'000 && number <= 4'000'000'000) {
    return "seconds";
  }
  return std::nullopt;
}

}  // namespace

std::optional<RowDoubt> find_total_row(const Batch& rows,
                                       const std::function<bool(std::size_t)>& is_called_total) {
  std::optional<RowDoubt> first;
  for (const Column& column : rows.columns) {
    const std::size_t end = !is_numeric(column.type()) ? 0 : first ? first->row : column.size();
    double sum = 0;
    for (std::size_t row = 0; row < end; ++row) {
      const double amount = amount_in(column, row);
      if (std::abs(amount - sum) < std::abs(sum) * total_tolerance && is_called_total(row)) {
        first = {row,
                 "this looks like the total of the rows above; remove it or, if it is data, move "
                 "it to the top"};
        break;
      }
      sum += amount;
    }
  }
  return first;
}

bool speaks_of_total(std::string_view cell) {
  const std::string words = to_lower(trim(cell));
  const std::string_view first_word(words.begin(),
                                    std::ranges::find_if_not(words, absl::ascii_isalpha));
  return words.find("total") != std::string::npos || words.starts_with("gesamt") ||
         first_word == "sum" || first_word == "summe";
}

std::optional<RowDoubt> find_doubtful_time(
    const Column& times, const std::function<std::string_view(std::size_t)>& cell_at) {
  std::optional<RowDoubt> first;
  for (std::size_t row = 0; row < times.size(); ++row) {
    // Zero stands for "never" in any of them.
    if (times.integer(row) == 0 || !std::ranges::all_of(trim(cell_at(row)), absl::ascii_isdigit)) {
      continue;
    }
    const std::optional<std::string_view> meaning = likelier_meaning(times.integer(row));
    if (!meaning) {
      return std::nullopt;
    }
    if (!first) {
      first = {row, fmt::format("'{}' is ambiguous: it could be milliseconds, or {}; write it like "
                                "2024-01-31 10:00:00",
                                times.integer(row), *meaning)};
    }
  }
  return first;
}

}  // namespace cuvee
