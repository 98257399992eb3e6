#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "broker/data/column.h"

// Finds what spreadsheets leave in a CSV file that fits its columns, and yet is seldom meant as
// data.

namespace cuvee {

struct SuspectRow {
  std::size_t row = 0;
  std::string message;
};

/// Finds the first row that looks like a total. `is_called_total` must hold for it, and it must
/// either hold the sum of the rows above it in some column, or be the last row and the only one so
/// called.
[[nodiscard]] std::optional<SuspectRow> find_total_row(
    const Batch& rows, const std::function<bool(std::size_t row)>& is_called_total);

/// Whether a cell is "Total", "Grand total:", "Sum" or the like.
[[nodiscard]] bool is_total_label(std::string_view cell);

/// Finds the first whole number of a TIMESTAMP column, if all its whole numbers make better sense
/// as something other than milliseconds. `cell_at` gives a row's cell as it was written.
[[nodiscard]] std::optional<SuspectRow> find_suspect_time(
    const Column& times, const std::function<std::string_view(std::size_t row)>& cell_at);

}  // namespace cuvee
