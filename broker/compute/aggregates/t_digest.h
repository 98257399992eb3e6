#pragma once

#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/result.h"

namespace cuvee {

/// Estimates quantiles from weighted means, which are finer toward both ends. Its bytes are those
/// of Pinot's merging digest. An estimate depends a little on the order of what was added.
class TDigest {
 public:
  /// The digest keeps fewer than twice `compression` means.
  explicit TDigest(double compression) : compression_(compression) {}

  /// Fails for NaN.
  [[nodiscard]] Status add(double value, double weight = 1);
  /// Merges a digest that encode() gave.
  [[nodiscard]] Status merge(std::string_view bytes);
  [[nodiscard]] std::string encode() const;
  /// `share` is from 0 to 1. An empty digest gives NaN.
  [[nodiscard]] double quantile(double share) const;
  [[nodiscard]] std::size_t byte_size() const { return centroids_.capacity() * sizeof(Centroid); }

 private:
  struct Centroid {
    double mean = 0;
    double weight = 0;
  };

  [[nodiscard]] std::vector<Centroid> compressed() const;

  double compression_;
  double least_ = HUGE_VAL;
  double most_ = -HUGE_VAL;
  double total_weight_ = 0;
  std::vector<Centroid> centroids_;  ///< The centroids are not sorted.
};

}  // namespace cuvee
