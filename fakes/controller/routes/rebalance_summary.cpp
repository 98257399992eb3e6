#include "fakes/controller/routes/rebalance_summary.h"

#include <algorithm>
#include <iterator>

namespace cuvee::fakes {
namespace {

/// Counts of segments: on one server, or summed over all.
struct Load {
  std::int64_t before = 0;
  std::int64_t after = 0;
  std::int64_t kept = 0;

  [[nodiscard]] std::int64_t added() const { return after - kept; }
  [[nodiscard]] std::int64_t deleted() const { return before - kept; }
};

NameMap<Load> loads_by_server(const NameMap<Replicas>& before, const NameMap<Replicas>& after) {
  NameMap<Load> loads;
  for (const auto& [segment, replicas] : after) {
    const Replicas& old = before.at(segment);
    for (const auto& [server, state] : old) {
      ++loads[server].before;
    }
    for (const auto& [server, state] : replicas) {
      ++loads[server].after;
      loads[server].kept += old.contains(server) ? 1 : 0;
    }
  }
  return loads;
}

Json change_of(std::int64_t before, std::int64_t after) {
  return {{"valueBeforeRebalance", before}, {"expectedValueAfterRebalance", after}};
}

Json summarize_servers(const NameMap<Load>& loads, const std::vector<InstanceConfig>& instances) {
  std::vector<std::string> added;
  std::vector<std::string> removed;
  std::vector<std::string> unchanged;
  std::vector<std::string> loading;
  Json changes = Json::object();
  for (const auto& [server, load] : loads) {
    const bool is_added = load.before == 0;
    const bool is_removed = load.after == 0;
    (is_added ? added : (is_removed ? removed : unchanged)).push_back(server);
    if (load.added() > 0) {
      loading.push_back(server);
    }
    changes[server] = {
        {"serverStatus", is_added ? "ADDED" : (is_removed ? "REMOVED" : "UNCHANGED")},
        {"totalSegmentsBeforeRebalance", load.before},
        {"totalSegmentsAfterRebalance", load.after},
        {"segmentsAdded", load.added()},
        {"segmentsDeleted", load.deleted()},
        {"segmentsUnchanged", load.kept}};
    if (const auto found = std::ranges::find(instances, server, &InstanceConfig::id);
        found != instances.end()) {
      changes[server]["tagList"] = found->tags;
    }
  }
  return {{"numServers", change_of(std::ssize(unchanged) + std::ssize(removed),
                                   std::ssize(unchanged) + std::ssize(added))},
          {"numServersGettingNewSegments", loading.size()},
          {"serversAdded", added},
          {"serversRemoved", removed},
          {"serversUnchanged", unchanged},
          {"serversGettingNewSegments", loading},
          {"serverSegmentChangeInfo", changes}};
}

}  // namespace

Json summarize_rebalance(const TableConfig& config, const NameMap<Replicas>& before,
                         const NameMap<Replicas>& after,
                         const std::vector<InstanceConfig>& instances, std::int64_t table_bytes) {
  const NameMap<Load> loads = loads_by_server(before, after);
  Load total;
  std::int64_t added_max = 0;
  std::int64_t servers_after = 0;
  for (const auto& [server, load] : loads) {
    total = {total.before + load.before, total.after + load.after, total.kept + load.kept};
    added_max = std::max(added_max, load.added());
    servers_after += load.after > 0 ? 1 : 0;
  }
  const std::int64_t segments = std::ssize(after);
  const auto a_segment = [&](std::int64_t sum) { return segments > 0 ? sum / segments : 0; };
  Json segment_summary = {
      {"totalSegmentsToBeMoved", total.added()},
      {"totalSegmentsToBeDeleted", total.deleted()},
      {"maxSegmentsAddedToASingleServer", added_max},
      {"estimatedAverageSegmentSizeInBytes", a_segment(table_bytes)},
      {"totalEstimatedDataToBeMovedInBytes", total.added() * a_segment(table_bytes)},
      {"replicationFactor", change_of(a_segment(total.before), a_segment(total.after))},
      {"numSegmentsInSingleReplica", change_of(segments, segments)},
      {"numSegmentsAcrossAllReplicas", change_of(total.before, total.after)}};
  if (config.type == TableType::realtime) {
    // No segment of a fake is consuming.
    segment_summary["consumingSegmentToBeMovedSummary"] = {
        {"numConsumingSegmentsToBeMoved", 0},
        {"numServersGettingConsumingSegmentsAdded", 0},
        {"consumingSegmentsToBeMovedWithMostOffsetsToCatchUp", Json::object()},
        {"consumingSegmentsToBeMovedWithOldestAgeInMinutes", Json::object()},
        {"serverConsumingSegmentSummary", Json::object()}};
  }
  const Json tag_summary = {{"tagName", config.server_tag},
                            {"numSegmentsToDownload", total.added()},
                            {"numSegmentsUnchanged", total.kept},
                            {"numServerParticipants", servers_after}};
  return {{"serverInfo", summarize_servers(loads, instances)},
          {"segmentInfo", segment_summary},
          {"tagsInfo", Json::array({tag_summary})}};
}

Json describe_server_group(const TableConfig& config, const std::vector<std::string>& servers) {
  const char* kind = config.type == TableType::offline ? "OFFLINE" : "CONSUMING";
  Json groups;
  Json& group = groups[kind];
  group["instancePartitionsName"] = std::string(raw_table_name(config.name)) + "_" + kind;
  group["partitionToInstancesMap"]["0_0"] = servers;
  for (const std::string& server : servers) {
    group["instanceToPartitionIdMap"][server] = 0;
  }
  return groups;
}

}  // namespace cuvee::fakes
