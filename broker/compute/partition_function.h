#pragma once

#include <cstdint>
#include <optional>

#include "broker/protocol/json.h"
#include "broker/protocol/value.h"

namespace cuvee {

/// How Pinot divides a column's values among partitions.
class PartitionFunction {
 public:
  /// From `functionName` and `numPartitions`, as table configs and segment metadata both have them.
  /// Nothing unless it is Modulo, Murmur, Murmur2 or HashCode, with no `functionConfig`.
  [[nodiscard]] static std::optional<PartitionFunction> from_json(const Json& json);

  [[nodiscard]] std::int64_t count() const { return count_; }
  /// From 0 to count() - 1. Modulo fails for what is no integer.
  [[nodiscard]] Result<std::int64_t> partition_of(const Value& value) const;

  auto operator<=>(const PartitionFunction&) const = default;

 private:
  enum class Kind : std::uint8_t { modulo, murmur, hash_code };

  PartitionFunction(Kind kind, std::int64_t count) : kind_(kind), count_(count) {}

  Kind kind_;
  std::int64_t count_;
};

}  // namespace cuvee
