#include "broker/engine/table_settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/containers.h"
#include "broker/base/text.h"

namespace cuvee {
namespace {

/// A table whose config cannot be read is flagged and has no routes, so any config will do for it.
const TableConfig& config_or_empty(const TableSnapshot& table) {
  static const TableConfig empty;
  return table.config ? *table.config : empty;
}

}  // namespace

const QueryConfig& TableSettings::config_of(const TableSnapshot& member) const {
  return route_.logical ? route_.logical->config.query : config_or_empty(member).query;
}

AggregateRewrites TableSettings::aggregate_rewrites() const {
  AggregateRewrites rewrites = defaults_.aggregates;
  rewrites.keeps_column_types = query_.keeps_column_types.value_or(rewrites.keeps_column_types);
  std::optional<bool> approximates;
  std::vector<std::string>& partitioned = rewrites.segment_partitioned_columns;
  for (const RoutedMember& member : route_.members) {
    const TableSnapshot& table = *member.routes->table;
    // One half that asks for exact answers gets them for both.
    if (const std::optional<bool>& own = config_of(table).uses_approximate_functions) {
      approximates = approximates.value_or(true) && *own;
    }
    const std::vector<std::string>& marked = config_or_empty(table).segment_partitioned_columns;
    if (&member == &route_.members.front() && !route_.logical) {
      partitioned = marked;
    }
    // The mark says nothing of the segments that other clusters or replicas hold.
    std::erase_if(partitioned, [&](const std::string& column) {
      return member.cluster != route_.members.front().cluster ||
             member.shard_number != route_.members.front().shard_number ||
             std::ranges::count(marked, column) == 0;
    });
  }
  rewrites.approximates = approximates.value_or(rewrites.approximates);
  return rewrites;
}

OverrideEntries TableSettings::shared_overrides() const {
  if (route_.logical || route_.members.empty()) {
    return {};
  }
  OverrideEntries shared = config_of(*route_.members.front().routes->table).expression_overrides;
  for (const RoutedMember& member : route_.members) {
    const OverrideEntries& own = config_of(*member.routes->table).expression_overrides;
    std::erase_if(shared,
                  [&](const auto& entry) { return find_value(own, entry.first) != entry.second; });
  }
  return shared;
}

OverrideEntries TableSettings::own_overrides(const TableSnapshot& member) const {
  if (route_.logical || config_of(member).expression_overrides.empty()) {
    return {};
  }
  OverrideEntries own = config_of(member).expression_overrides;
  for (const auto& [key, replacement] : shared_overrides()) {
    own.erase(key);
  }
  return own;
}

std::optional<std::int64_t> TableSettings::reply_bytes_max(const TableSnapshot& member,
                                                           std::size_t server_count) const {
  for (const ResponseSizeLimits* limits :
       {&query_.response_size, &config_of(member).response_size, &defaults_.response_size}) {
    if (limits->server_bytes) {
      return limits->server_bytes;
    }
    if (limits->query_bytes) {
      return std::max<std::int64_t>(*limits->query_bytes / std::max<std::int64_t>(server_count, 1),
                                    1);
    }
  }
  return std::nullopt;
}

std::optional<bool> uses_fixed_replica(const QueryRoute& route) {
  std::optional<bool> is_fixed;
  for (const RoutedMember& member : route.members) {
    is_fixed = std::max(is_fixed, config_or_empty(*member.routes->table).uses_fixed_replica);
  }
  return is_fixed;
}

QueryStatus refuse_sampler(const QueryRoute& route, const std::string& sampler) {
  for (const RoutedMember& member : route.members) {
    const TableSnapshot& table = *member.routes->table;
    for (const std::string& name : config_or_empty(table).samplers) {
      if (equals_ignoring_case(trim(name), trim(sampler))) {
        return named_error(ErrorCode::query_validation,
                           fmt::format("The option sampler is not supported, and '{}' is one of "
                                       "the tableSamplers of table '{}' in cluster '{}'",
                                       name, table.name, member.cluster));
      }
    }
  }
  return {};
}

}  // namespace cuvee
