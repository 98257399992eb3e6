#include "sim/faults/roster.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/containers.h"
#include "sim/faults/words.h"
#include "sim/kernel/links.h"

namespace cuvee::sim {

std::string group_name(std::string_view cluster, Role role) {
  constexpr std::string_view groups[] = {"zk", "controller", "servers", "brokers"};
  return fmt::format("{}/{}", cluster, groups[static_cast<int>(role)]);
}

std::string node_name(std::string_view cluster, Role role, int number) {
  constexpr std::string_view stems[] = {"zk", "controller", "server", "broker"};
  return fmt::format("{}/{}{}", cluster, stems[static_cast<int>(role)],
                     role == Role::controller ? "" : std::to_string(number));
}

std::string_view cluster_of_node(std::string_view node) { return node.substr(0, node.find('/')); }

void Roster::add_cluster(const std::string& cluster, int zookeepers, int servers, int brokers) {
  clusters_.push_back(cluster);
  for (const auto& [role, count] :
       {std::pair(Role::zookeeper, zookeepers), std::pair(Role::controller, 1),
        std::pair(Role::server, servers), std::pair(Role::broker, brokers)}) {
    for (int number = 1; number <= count; ++number) {
      members_.push_back({node_name(cluster, role, number), cluster, role, number});
    }
  }
}

void Roster::add_real_cluster(const std::string& cluster, int brokers) {
  clusters_.push_back(cluster);
  far_ends_.insert({group_name(cluster, Role::zookeeper), group_name(cluster, Role::server)});
  for (int number = 1; number <= brokers; ++number) {
    members_.push_back({node_name(cluster, Role::broker, number), cluster, Role::broker, number});
  }
}

Status Roster::check_fake(std::string_view cluster) const {
  if (far_ends_.contains(group_name(cluster, Role::zookeeper))) {
    return invalid(
        fmt::format("{} is a real cluster: a scenario can query it and break its own "
                    "links to it, and nothing else",
                    cluster));
  }
  return {};
}

Result<const Roster::Member*> Roster::find(std::string_view node) const {
  if (const auto found = std::ranges::find(members_, node, &Member::name);
      found != members_.end()) {
    return &*found;
  }
  return invalid(unknown("node", node, transformed(members_, &Member::name)));
}

Result<NodeSet> Roster::resolve(std::string_view name) const {
  if (name == outside_name) {
    return NodeSet{std::string(name)};
  }
  NodeSet nodes;
  for (const Member& member : members_) {
    if (name.starts_with(member.cluster) && (name == member.name || name == member.cluster ||
                                             name == group_name(member.cluster, member.role))) {
      nodes.insert(member.name);
    }
  }
  for (const std::string& end : far_ends_) {
    if (name == end || name == cluster_of_node(end)) {
      nodes.insert(end);
    }
  }
  if (!nodes.empty()) {
    return nodes;
  }
  std::vector<std::string> names = clusters_;
  names.insert(names.end(), far_ends_.begin(), far_ends_.end());
  names.emplace_back(outside_name);
  for (const Member& member : members_) {
    names.push_back(member.name);
    if (member.number == 1 && member.role != Role::controller) {
      names.push_back(group_name(member.cluster, member.role));
    }
  }
  return invalid(unknown("node or group", name, names));
}

Status Roster::check_cluster(std::string_view name) const {
  if (std::ranges::find(clusters_, name) == clusters_.end()) {
    return invalid(unknown("cluster", name, clusters_));
  }
  return {};
}

}  // namespace cuvee::sim
