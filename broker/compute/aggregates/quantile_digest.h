#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>

#include "broker/base/result.h"

namespace cuvee {

/// Estimates quantiles of integers to within 5% of their rank, by counting them in ranges whose
/// sizes are powers of two. Its bytes are those of Pinot's percentileEst. It is exact up to 40
/// values for each bit in which they differ; beyond that, an estimate depends on the order of
/// merges.
class QuantileDigest {
 public:
  void add(std::int64_t value);
  /// Merges a digest that encode() gave.
  [[nodiscard]] Status merge(std::string_view bytes);
  [[nodiscard]] std::string encode() const;
  [[nodiscard]] bool empty() const { return weights_.empty(); }
  [[nodiscard]] std::size_t range_count() const { return weights_.size(); }
  /// `share` is from 0 to 1. An empty digest gives the least LONG.
  [[nodiscard]] std::int64_t quantile(double share) const;

  /// The values that differ from `last` in their lowest `level` bits alone. A range sorts after
  /// those within it.
  struct Range {
    std::uint64_t last = 0;  ///< The sign bit is flipped, so that it sorts as the value does.
    int level = 0;

    auto operator<=>(const Range&) const = default;
  };

 private:
  /// A range may count at most the total weight divided by this number.
  [[nodiscard]] std::size_t resolution() const;
  void compress();

  std::map<Range, double> weights_;  ///< Every weight is above zero.
  double total_weight_ = 0;
  std::int64_t least_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t most_ = std::numeric_limits<std::int64_t>::min();
  std::size_t compressed_size_ = 0;
};

}  // namespace cuvee
