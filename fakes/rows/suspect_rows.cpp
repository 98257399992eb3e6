#include "fakes/rows/suspect_rows.h"

#include <absl/strings/ascii.h>
#include <absl/time/civil_time.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "broker/base/text.h"

namespace cuvee {

namespace {

/// A spreadsheet adds up the exact numbers, and saves the rounded ones.
constexpr double total_tolerance = 0.02;

double amount_in(const Column& column, std::size_t row) {
  if (column.type() == Type::decimal) {
    return column.is_null(row) ? 0 : column.decimal(row).to_double();
  }
  return column.storage() == Storage::real ? column.real(row)
                                           : static_cast<double>(column.integer(row));
}

bool is_compact_day(std::int64_t number) {
  const absl::CivilDay day(number / 10'000, number / 100 % 100, number % 100);
  return day.year() >= 1900 && day.year() <= 2100 && day.month() == number / 100 % 100 &&
         day.day() == number % 100;
}

/// What a number more likely means than milliseconds. As milliseconds, these numbers fall in the
/// 1970s or after the year 2500.
std::optional<std::string_view> likelier_meaning(std::int64_t number) {
  const auto is_compact_minute = [](std::int64_t time) {
    return is_compact_day(time / 10'000) && time / 100 % 100 < 24 && time % 100 < 60;
  };
  if (number >= 20'000 && number <= 80'000) {
    return "a spreadsheet's count of days";
  }
  if (is_compact_day(number) || is_compact_minute(number) || is_compact_minute(number / 100)) {
    return "a year, month and day";
  }
  if (number >= 1'000'000'000 && number <= 4'000'000'000) {
    return "seconds";
  }
  return std::nullopt;
}

/// Whether a number is no evidence of a column's unit: 0 for "never", the last day of 9999 in two
/// spellings, or seconds from before 2001.
bool settles_nothing(std::int64_t number) {
  return number == 0 || number == 9999'12'31 || number == 2'958'465 ||
         (number >= 100'000'000 && number < 1'000'000'000);
}

std::optional<std::size_t> find_sum_row(const Column& column,
                                        const std::function<bool(std::size_t)>& is_called_total) {
  double sum = 0;
  for (std::size_t row = 0; is_numeric(column.type()) && row < column.size(); ++row) {
    const double amount = amount_in(column, row);
    if (row >= 2 && std::abs(amount - sum) < std::abs(sum) * total_tolerance &&
        is_called_total(row)) {
      return row;
    }
    sum += amount;
  }
  return std::nullopt;
}

}  // namespace

std::optional<SuspectRow> find_total_row(const Batch& rows,
                                         const std::function<bool(std::size_t)>& is_called_total) {
  const std::size_t count = rows.row_count();
  std::size_t total = count;
  if (count > 1 && is_called_total(count - 1)) {
    std::size_t first = 0;
    while (!is_called_total(first)) {
      ++first;
    }
    total = first == count - 1 ? first : count;
  }
  for (const Column& column : rows.columns) {
    total = std::min(total, find_sum_row(column, is_called_total).value_or(count));
  }
  if (total == count) {
    return std::nullopt;
  }
  return SuspectRow{
      total,
      "this looks like the total of the rows above; remove it or, if it is data, move "
      "it to the top"};
}

bool is_total_label(std::string_view cell) {
  constexpr std::string_view labels[] = {"total", "totals", "subtotal", "sum", "summe", "gesamt"};
  const std::string words =
      to_lower(trim(cell.substr(0, cell.size() - (cell.ends_with(':') ? 1 : 0))));
  // A label may end in the word, as in "Grand Total", or "East Total" under a group.
  return std::ranges::count(labels, words) > 0 || words.ends_with(" total");
}

std::optional<SuspectRow> find_suspect_time(
    const Column& times, const std::function<std::string_view(std::size_t)>& cell_at) {
  std::optional<SuspectRow> first;
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (settles_nothing(times.integer(row)) ||
        !std::ranges::all_of(trim(cell_at(row)), absl::ascii_isdigit)) {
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
