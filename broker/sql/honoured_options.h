#pragma once

#include <array>
#include <string_view>

namespace cuvee {

/// The query options that mean here what they do in Pinot or ClickHouse.
inline constexpr auto honoured_options =
    std::to_array<std::string_view>({"applicationName",
                                     "autoRewriteAggregationType",
                                     "clientQueryId",
                                     "database",
                                     "dropResults",
                                     "enableMultiClusterRouting",
                                     "enableNullHandling",
                                     "errorOnNumGroupsLimit",
                                     "filteredAggregationsSkipEmptyGroups",
                                     "maxQueryResponseSizeBytes",
                                     "maxRowsInJoin",
                                     "maxRowsInWindow",
                                     "maxServerResponseSizeBytes",
                                     "numGroupsLimit",
                                     "optimize_skip_unused_shards",
                                     "skip_unavailable_shards",
                                     "skipUpsert",
                                     "timeoutMs",
                                     "trace",
                                     "useFixedReplica",
                                     "useMultistageEngine"});

}  // namespace cuvee
