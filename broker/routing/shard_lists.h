#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "broker/data/query_error.h"
#include "broker/helix/record.h"

namespace cuvee {

/// One Pinot cluster in a list of them.
struct Shard {
  std::string cluster;
  std::int32_t weight = 1;  ///< Above zero.

  bool operator==(const Shard&) const = default;
};

/// What cluster() and the system tables may reach.
struct ShardLists {
  NameMap<std::vector<Shard>> lists;  ///< No list is empty, or has a cluster twice.
  StringMap macros;

  /// The key in `lists` that a query means. Fails with 700 for an unknown name or macro.
  [[nodiscard]] QueryResult<std::string> resolve(std::string_view written) const;
};

/// The position of the shard that owns `key mod total weight`, which is never negative. Each owns
/// as many consecutive remainders as its weight.
[[nodiscard]] std::size_t owner_of(std::span<const Shard> shards, std::int64_t key);

}  // namespace cuvee
