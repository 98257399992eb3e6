#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "broker/base/json.h"
#include "broker/helix/instance.h"
#include "broker/helix/resource_state.h"
#include "broker/helix/table_config.h"

// The parts of a rebalance's response that describe what it is going to do.

namespace cuvee::fakes {

/// Pinot's `rebalanceSummaryResult`. `table_bytes` is the size of one replica of every segment.
[[nodiscard]] Json summarize_rebalance(const TableConfig& config, const NameMap<Replicas>& before,
                                       const NameMap<Replicas>& after,
                                       const std::vector<InstanceConfig>& instances,
                                       std::int64_t table_bytes);

/// Pinot's `instanceAssignment`, for a table whose servers form one group.
[[nodiscard]] Json describe_server_group(const TableConfig& config,
                                         const std::vector<std::string>& servers);

}  // namespace cuvee::fakes
