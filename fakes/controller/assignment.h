#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "broker/helix/instance.h"
#include "broker/helix/resource_state.h"
#include "broker/helix/table_config.h"

// Decides which servers hold each segment, by plain functions of ideal states and instance configs.

namespace cuvee::fakes {

/// The ids of the instances that have `tag`: first those in `order`, and then the rest by id.
[[nodiscard]] std::vector<std::string> tagged_instances(
    const std::vector<InstanceConfig>& instances, std::string_view tag,
    const std::vector<std::string>& order = {});

/// The enabled servers of the table's tenant. Fails if they are fewer than its replication.
[[nodiscard]] Result<std::vector<std::string>> servers_for(
    const TableConfig& config, const std::vector<InstanceConfig>& instances,
    const std::vector<std::string>& order);

/// Makes a table's entry in brokerResource. Fails if the cluster has brokers but the tenant has
/// none.
[[nodiscard]] Result<Replicas> brokers_for(std::string_view table, std::string_view tenant,
                                           const std::vector<InstanceConfig>& instances);

/// Adds a new segment, and returns its replicas. Replica r of the i-th segment is on server (i + r)
/// mod n. With a `partition`, i is that number. Requires replicas <= n.
Replicas& add_segment(ResourceState& ideal, const std::string& segment,
                      std::optional<std::int64_t> partition,
                      const std::vector<std::string>& servers, int replicas);
/// Adds a segment as add_segment() does, except that it joins any other segments of its partition
/// on their servers, which a rebalance may have changed. For a segment that exists, it only checks
/// that the partition is unchanged.
[[nodiscard]] Status assign_segment(ResourceState& ideal, const std::string& segment,
                                    std::optional<std::int64_t> partition,
                                    const std::vector<std::string>& servers, int replicas);

/// The servers on which each of the table's segments belongs. Segments are counted in numeric
/// order, with t_2 before t_10.
[[nodiscard]] NameMap<Replicas> balanced_assignment(const ResourceState& ideal,
                                                    const std::vector<std::string>& servers,
                                                    int replicas);

/// Adds the replicas of `target`, and records in the ideal state which of the old replicas are to
/// leave.
void begin_rebalance(ResourceState& ideal, const NameMap<Replicas>& target);
/// Drops a segment's leaving replicas once the staying ones serve it: at least one, and all that
/// are live. Returns whether the ideal state changed.
bool advance_rebalance(ResourceState& ideal, const ResourceState& view,
                       const std::set<std::string, std::less<>>& live);
/// Whether some replica has yet to leave.
[[nodiscard]] bool is_rebalancing(const ResourceState& ideal);
/// Takes a segment out of the ideal state, and out of any rebalance.
void forget_segment(ResourceState& ideal, const std::string& segment);

/// The external view of a resource that nobody holds.
[[nodiscard]] ResourceState empty_view_of(const ResourceState& ideal);

}  // namespace cuvee::fakes
