#include "fakes/controller/assignment.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "broker/base/containers.h"
#include "broker/base/probe.h"
#include "broker/base/text.h"

namespace cuvee::fakes {
namespace {

/// An ideal state's setting `<prefix><segment>` lists that segment's leaving servers. So a
/// rebalance is begun and advanced by single writes, and outlives the controller that began it.
constexpr std::string_view leaving_prefix = "cuvee.leaving.";

/// `<prefix><segment>` is the number of a partition whose segments stay together.
constexpr std::string_view partition_prefix = "cuvee.partition.";

std::optional<std::int64_t> partition_of(const ResourceState& ideal, std::string_view segment) {
  const auto note = ideal.settings.find(std::string(partition_prefix).append(segment));
  std::uint32_t number = 0;
  return note != ideal.settings.end() && absl::SimpleAtoi(note->second, &number)
             ? std::optional<std::int64_t>(number)
             : std::nullopt;
}

Replicas place_segment(std::size_t index, const std::vector<std::string>& servers, int replicas) {
  CUVEE_ASSERT(std::cmp_less_equal(replicas, servers.size()), "each replica has its own server");
  Replicas placed;
  for (int replica = 0; replica < replicas; ++replica) {
    placed.emplace(servers[(index + replica) % servers.size()], ReplicaState::online);
  }
  return placed;
}

auto natural_order(std::string_view name) {
  const std::size_t stem = name.find_last_not_of("0123456789") + 1;
  return std::tuple(name.substr(0, stem), name.size(), name);
}

bool may_leave(const std::vector<std::string>& leaving, const std::string& segment,
               const Replicas& replicas, const ResourceState& view,
               const std::set<std::string, std::less<>>& live) {
  bool is_served = false;
  for (const auto& [server, state] : replicas) {
    if (std::ranges::find(leaving, server) == leaving.end() && live.contains(server)) {
      if (!is_serving(view.state_of(segment, server))) {
        return false;
      }
      is_served = true;
    }
  }
  if (!is_served) {
    CUVEE_PROBE("controller.rebalance_awaits_dead_servers");
  }
  return is_served;
}

}  // namespace

std::vector<std::string> tagged_instances(const std::vector<InstanceConfig>& instances,
                                          std::string_view tag,
                                          const std::vector<std::string>& order) {
  std::set<std::string_view> tagged;
  for (const InstanceConfig& instance : instances) {
    if (instance.has_tag(tag)) {
      tagged.insert(instance.id);
    }
  }
  std::vector<std::string> ids;
  for (const std::string& id : order) {
    if (tagged.erase(id) > 0) {
      ids.push_back(id);
    }
  }
  ids.insert(ids.end(), tagged.begin(), tagged.end());
  return ids;
}

Result<std::vector<std::string>> servers_for(const TableConfig& config,
                                             const std::vector<InstanceConfig>& instances,
                                             const std::vector<std::string>& order) {
  std::vector<std::string> servers = tagged_instances(instances, config.server_tag, order);
  for (const InstanceConfig& instance : instances) {
    if (!instance.enabled) {
      std::erase(servers, instance.id);
    }
  }
  if (servers.empty()) {
    return invalid(fmt::format("Failed to find instances with tag: {} for table: {}",
                               config.server_tag, config.name));
  }
  if (std::cmp_less(servers.size(), config.replication)) {
    return invalid(fmt::format(
        "Failed to calculate instance partitions for table: {0}, reason: Number of instances: {1} "
        "with tag: {2} < table replication: {3} for table: {0}",
        config.name, servers.size(), config.server_tag, config.replication));
  }
  return servers;
}

Result<Replicas> brokers_for(std::string_view table, std::string_view tenant,
                             const std::vector<InstanceConfig>& instances) {
  Replicas brokers;
  for (const std::string& id : tagged_instances(instances, broker_tag(tenant))) {
    brokers.emplace(id, ReplicaState::online);
  }
  // A cluster that is only ever read as a remote needs no broker of its own.
  const bool has_brokers = std::ranges::any_of(instances, [](const InstanceConfig& instance) {
    return instance_type_of(instance.id) == InstanceType::broker;
  });
  if (brokers.empty() && has_brokers) {
    return invalid(fmt::format("Failed to find instances with tag: {} for table: {}",
                               broker_tag(tenant), table));
  }
  return brokers;
}

Replicas& add_segment(ResourceState& ideal, const std::string& segment,
                      std::optional<std::int64_t> partition,
                      const std::vector<std::string>& servers, int replicas) {
  if (partition) {
    ideal.settings[std::string(partition_prefix) + segment] = std::to_string(*partition);
  }
  const std::size_t index = partition.value_or(std::ssize(ideal.partitions));
  return ideal.partitions[segment] = place_segment(index, servers, replicas);
}

Status assign_segment(ResourceState& ideal, const std::string& segment,
                      std::optional<std::int64_t> partition,
                      const std::vector<std::string>& servers, int replicas) {
  if (ideal.partitions.contains(segment)) {
    const std::optional<std::int64_t> old = partition_of(ideal, segment);
    return !old || !partition || old == partition
               ? Status()
               : invalid(fmt::format("Segment {} cannot move from partition {} to {}", segment,
                                     *old, *partition));
  }
  const auto sibling = !partition ? ideal.partitions.end()
                                  : std::ranges::find_if(ideal.partitions, [&](const auto& other) {
                                      return partition_of(ideal, other.first) == partition;
                                    });
  Replicas& homes = add_segment(ideal, segment, partition, servers, replicas);
  if (sibling != ideal.partitions.end()) {
    homes = sibling->second;
    if (const auto leaving = ideal.settings.find(std::string(leaving_prefix) + sibling->first);
        leaving != ideal.settings.end()) {
      ideal.settings[std::string(leaving_prefix) + segment] = leaving->second;
    }
  }
  return {};
}

NameMap<Replicas> balanced_assignment(const ResourceState& ideal,
                                      const std::vector<std::string>& servers, int replicas) {
  std::vector<std::string> segments = keys_of(ideal.partitions);
  std::ranges::sort(segments, {}, natural_order);
  NameMap<Replicas> target;
  for (std::size_t index = 0; index < segments.size(); ++index) {
    target.emplace(
        segments[index],
        place_segment(partition_of(ideal, segments[index]).value_or(index), servers, replicas));
  }
  return target;
}

void begin_rebalance(ResourceState& ideal, const NameMap<Replicas>& target) {
  std::erase_if(ideal.settings,
                [](const auto& setting) { return setting.first.starts_with(leaving_prefix); });
  for (const auto& [segment, staying] : target) {
    Replicas& replicas = ideal.partitions[segment];
    for (const auto& [server, state] : replicas) {
      if (!staying.contains(server)) {
        ideal.settings[std::string(leaving_prefix) + segment] += server + ",";
      }
    }
    replicas.insert(staying.begin(), staying.end());
  }
}

bool advance_rebalance(ResourceState& ideal, const ResourceState& view,
                       const std::set<std::string, std::less<>>& live) {
  // A partition leaves a server all at once, or a broker would read it in pieces.
  std::set<std::string> waiting;
  std::set<std::optional<std::int64_t>> waiting_partitions;
  std::vector<std::pair<std::string, std::vector<std::string>>> moves;
  for (auto note = ideal.settings.lower_bound(leaving_prefix);
       note != ideal.settings.end() && note->first.starts_with(leaving_prefix); ++note) {
    const auto& [name, leaving] =
        moves.emplace_back(note->first.substr(leaving_prefix.size()), split(note->second, ','));
    const auto segment = ideal.partitions.find(name);
    // Nothing of a disabled table is served, so there is nothing to wait for.
    if (segment != ideal.partitions.end() && ideal.enabled &&
        !may_leave(leaving, name, segment->second, view, live)) {
      waiting.insert(name);
      waiting_partitions.insert(partition_of(ideal, name));
    }
  }
  waiting_partitions.erase(std::nullopt);
  bool changed = false;
  for (const auto& [name, leaving] : moves) {
    if (waiting.contains(name) || waiting_partitions.contains(partition_of(ideal, name))) {
      continue;
    }
    if (const auto segment = ideal.partitions.find(name); segment != ideal.partitions.end()) {
      for (const std::string& server : leaving) {
        segment->second.erase(server);
      }
    }
    ideal.settings.erase(std::string(leaving_prefix) + name);
    changed = true;
  }
  return changed;
}

void forget_segment(ResourceState& ideal, const std::string& segment) {
  ideal.partitions.erase(segment);
  ideal.settings.erase(std::string(partition_prefix) + segment);
  ideal.settings.erase(std::string(leaving_prefix) + segment);
}

bool is_rebalancing(const ResourceState& ideal) {
  const auto note = ideal.settings.lower_bound(leaving_prefix);
  return note != ideal.settings.end() && note->first.starts_with(leaving_prefix);
}

ResourceState empty_view_of(const ResourceState& ideal) {
  ResourceState view;
  view.resource = ideal.resource;
  view.enabled = ideal.enabled;
  for (const auto& setting : ideal.settings) {
    if (!setting.first.starts_with(leaving_prefix) &&
        !setting.first.starts_with(partition_prefix)) {
      view.settings.insert(view.settings.end(), setting);
    }
  }
  return view;
}

}  // namespace cuvee::fakes
