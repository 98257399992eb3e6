#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "broker/engine/engine.h"
#include "broker/engine/sharding_key.h"
#include "broker/engine/system_tables.h"

namespace cuvee {

/// What every stage of one query may read, once its options are known. Each part outlives them all.
struct StageInput {
  Engine& engine;
  const QueryRequest& request;
  const FederationView& federation;
  const QuerySettings& settings;
  Instant began;
};

/// What one name in FROM stands for: a table, a system table, or a call of cluster().
struct ResolvedTable {
  /// A plain table or a system table has one part, and a call has one for each shard.
  struct Part {
    QueryRoute route;
    std::vector<RowMaker> own_rows = {};  ///< Rows that the broker makes itself.
  };

  /// The schema and timeout of the whole, and the members of all parts.
  QueryRoute route;
  std::vector<Part> parts = {};
  Loss::Tolerance tolerance = Loss::Tolerance::by_dialect;
  std::vector<Shard> shards = {};
  std::optional<ShardingKey> key = {};  ///< Only under optimize_skip_unused_shards.
};

/// A table that the caller must be allowed to read.
struct TableUse {
  std::string written;
  std::string name;  ///< As a cluster spells it, with its database.
  bool is_routed = false;
  /// The local table whose quotas the query counts against. A system table has none.
  std::optional<NamedTable> charged = {};
};

/// Every table of a query, routed against the snapshots that the query has fixed.
struct ResolvedQuery {
  std::vector<TableUse> uses;
  /// By a key that is the same for all references to one table. The plan's leaves carry it.
  std::map<std::string, ResolvedTable> tables;
  /// The key of each reference, by where it stands in the SQL.
  std::map<ast::Position, std::string> keys;
  /// Losses that hold whatever the plan asks for.
  std::vector<Loss> losses;
  /// Why resolving stopped early. It is reported only to a caller who is admitted.
  QueryStatus status;
  /// False if a table's columns are unknown, and so nothing can be planned. `losses` says why.
  bool has_schemas = true;
};

/// The second stage of a query. It looks things up, and changes nothing.
[[nodiscard]] ResolvedQuery resolve_tables(const StageInput& input,
                                           std::span<const ast::Source* const> references);

}  // namespace cuvee
