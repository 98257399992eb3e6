#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "broker/data/value.h"

namespace cuvee {

/// How Pinot divides a column's values among partitions.
class PartitionFunction {
 public:
  /// Finds a function by its name. Gives nothing unless the name is Modulo, Murmur, Murmur2 or
  /// HashCode. A function that has a `functionConfig` is none of these.
  [[nodiscard]] static std::optional<PartitionFunction> named(std::string_view written,
                                                              std::int64_t count);

  [[nodiscard]] std::int64_t count() const { return count_; }
  /// The value's partition, from 0 to count() - 1. Modulo fails for a value that is not an integer.
  [[nodiscard]] Result<std::int64_t> partition_of(const Value& value) const;

  auto operator<=>(const PartitionFunction&) const = default;

 private:
  enum class Kind : std::uint8_t { modulo, murmur, hash_code };

  PartitionFunction(Kind kind, std::int64_t count) : kind_(kind), count_(count) {}

  Kind kind_;
  std::int64_t count_;
};

}  // namespace cuvee
