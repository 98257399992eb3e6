#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "broker/data/value.h"

namespace cuvee {

/// Estimates a count of distinct values with the hash and the bytes that Pinot's servers use, so
/// that their sketches and ours merge.
class HyperLogLog {
 public:
  static constexpr int default_log2m = 8;
  static constexpr int log2m_min = 1;
  static constexpr int log2m_max = 16;

  /// Makes a sketch with 2 to the power of `log2m` registers. `log2m` must be from log2m_min to
  /// log2m_max.
  explicit HyperLogLog(int log2m)
      : first_log2m_(log2m), log2m_(log2m), registers_(std::size_t{1} << log2m) {}

  /// Requires a scalar that is not null.
  void add(const Value& value);
  /// Merges a sketch that encode() gave. If the sizes differ, one sketch must be empty, and the
  /// result has the size of the other. If both are empty, the result has the size that differs from
  /// the one this sketch was made with.
  [[nodiscard]] Status merge(std::string_view bytes);
  [[nodiscard]] std::string encode() const;
  [[nodiscard]] std::int64_t estimate() const;
  [[nodiscard]] std::size_t byte_size() const { return registers_.size(); }

 private:
  int first_log2m_;
  int log2m_;
  std::vector<std::uint8_t> registers_;
};

}  // namespace cuvee
