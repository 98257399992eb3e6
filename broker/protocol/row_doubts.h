#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "broker/protocol/column.h"

// What spreadsheets leave in a CSV file that fits its columns, and yet is seldom meant as data.

namespace cuvee {

struct RowDoubt {
  std::size_t row = 0;
  std::string message;
};

/// The first row that `is_called_total`, and either holds in some column the sum of those above it,
/// or is the last row and the only one so called.
[[nodiscard]] std::optional<RowDoubt> find_total_row(
    const Batch& rows, const std::function<bool(std::size_t row)>& is_called_total);

/// Whether a cell is "Total", "Grand total:", "Sum" or the like.
[[nodiscard]] bool speaks_of_total(std::string_view cell);

/// For a TIMESTAMP column: its first whole number, if all of them make better sense as something
/// else than milliseconds. `cell_at` gives a row's cell as it was written.
[[nodiscard]] std::optional<RowDoubt> find_doubtful_time(
    const Column& times, const std::function<std::string_view(std::size_t row)>& cell_at);

}  // namespace cuvee
