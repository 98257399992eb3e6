#pragma once

#include <cstdint>

#include "broker/data/column.h"

namespace cuvee {

/// Maps each cell of a scalar column to a number (a normalized key prefix), so that a sort need not
/// look at most cells. A smaller number means a smaller cell; equal numbers mean nothing.
class SortPrefixes {
 public:
  /// The column must outlive this object.
  explicit SortPrefixes(const Column& column);

  /// The prefix of a row, which must not be null.
  [[nodiscard]] std::uint64_t of(std::size_t row) const;

 private:
  const Column& column_;
  std::size_t shared_size_ = 0;  ///< The length of the start that all the texts have in common.
};

}  // namespace cuvee
