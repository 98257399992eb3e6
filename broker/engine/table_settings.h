#pragma once

#include <map>
#include <optional>
#include <string>

#include "broker/bind/single_stage/rewrites.h"
#include "broker/engine/query_settings.h"
#include "broker/routing/query_route.h"

// What the configs of a query's tables, and the broker's own, say of how to answer it.

namespace cuvee {

/// The keys of a broker or its cluster that hold unless a query or a table says otherwise.
struct QueryDefaults {
  AggregateRewrites aggregates;
  ResponseSizeLimits response_size;
  bool uses_fixed_replica = false;
  bool unescapes_quotes_again = true;

  bool operator==(const QueryDefaults&) const = default;
};

/// SQL expressions, each by the one that it replaces.
using OverrideEntries = std::map<std::string, std::string>;

/// The settings for one single-stage query. As in Pinot, a logical table has its own `query`
/// config and takes none from its members, and no expressionOverrideMap applies to it.
class TableSettings {
 public:
  /// All three must outlive it.
  TableSettings(const QuerySettings& query, const QueryRoute& route, const QueryDefaults& defaults)
      : query_(query), route_(route), defaults_(defaults) {}

  [[nodiscard]] AggregateRewrites aggregate_rewrites() const;
  /// The entries that every member has. They change the query itself, with its names and types.
  [[nodiscard]] OverrideEntries shared_overrides() const;
  /// The member's other entries, which change only what it is asked.
  [[nodiscard]] OverrideEntries own_overrides(const TableSnapshot& member) const;
  /// The most that one of `server_count` servers may send for that member.
  [[nodiscard]] std::optional<std::int64_t> reply_bytes_max(const TableSnapshot& member,
                                                            std::size_t server_count) const;

 private:
  [[nodiscard]] const QueryConfig& config_of(const TableSnapshot& member) const;

  const QuerySettings& query_;
  const QueryRoute& route_;
  const QueryDefaults& defaults_;
};

/// The routing.useFixedReplica of the members, of which true wins. It is unset if none has one.
[[nodiscard]] std::optional<bool> uses_fixed_replica(const QueryRoute& route);

/// Fails with 700 if a member has a sampler of that name. Pinot would read only some segments.
[[nodiscard]] QueryStatus refuse_sampler(const QueryRoute& route, const std::string& sampler);

}  // namespace cuvee
