#pragma once

#include <cstdint>

#include "broker/data/column.h"

namespace cuvee {

/// Sums up each cell of a scalar column in a number, so that a sort need not look at most cells. A
/// smaller number means a smaller cell; equal numbers mean nothing.
class SortPrefixes {
 public:
  /// The column must outlive it.
  explicit SortPrefixes(const Column& column);

  /// Of a row that is not null.
  [[nodiscard]] std::uint64_t of(std::size_t row) const;

 private:
  const Column& column_;
  std::size_t shared_size_ = 0;  ///< Of the start that all its texts have in common.
};

}  // namespace cuvee
