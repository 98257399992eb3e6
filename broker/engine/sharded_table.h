#pragma once

#include <optional>
#include <vector>

#include "broker/engine/sharding_key.h"
#include "broker/engine/system_tables.h"

namespace cuvee {

/// What a call of cluster() or clusterAllReplicas() reads. A system table that is named plainly is
/// one of these too, with one part and no shards.
struct ShardedTable {
  struct Part {
    QueryRoute route;  ///< Its errors have the 510, if there is one.
    std::vector<RowMaker> own_rows = {};
  };

  std::vector<Shard> shards = {};
  std::vector<Part> parts = {};  ///< One for each shard.
  /// Only under optimize_skip_unused_shards.
  std::optional<ShardingKey> key = {};
  /// Whether the rows of the other parts are given when one fails.
  bool skips_unavailable = false;
};

}  // namespace cuvee
