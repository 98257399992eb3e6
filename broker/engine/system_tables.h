#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/engine/engine.h"
#include "broker/routing/shard_routes.h"

namespace cuvee {

inline constexpr std::string_view system_database = "system";

/// Makes rows of a system table, virtual columns too. It owns its data, and runs on any thread.
using RowMaker = std::function<Batch()>;

/// What the broker knows of one shard of a system table, or of the whole.
struct SystemRows {
  std::vector<RowMaker> makers = {};
  std::vector<Loss> losses = {};
};

/// The system tables as one query sees them. Every reference must outlive it.
struct SystemTables {
  /// The schema of a system table such as "system.one", or null for any other name.
  [[nodiscard]] static std::shared_ptr<const Schema> schema_of(std::string_view name);

  /// Reads a system table, which `table` names as its schema does.
  [[nodiscard]] SystemRows read(std::string_view table) const;
  /// Gives the rows of each shard. Fails with 700 for a table that only the broker has.
  [[nodiscard]] QueryResult<std::vector<SystemRows>> read_shards(std::string_view table,
                                                                 std::span<const Shard> shards,
                                                                 bool all_replicas) const;

  Engine& engine;
  const FederationView& federation;
  std::string database;  ///< The database of the request.
  const std::function<bool(const std::string&)>& may_read;
};

}  // namespace cuvee
