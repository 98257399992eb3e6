#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "broker/runtime/result.h"

namespace cuvee::sim {

enum class Role { zookeeper, controller, server, broker };

using NodeSet = std::set<std::string, std::less<>>;

/// "west/zk2", "west/controller", "west/server1". Numbers begin at 1.
[[nodiscard]] std::string node_name(std::string_view cluster, Role role, int number = 1);

/// "west/zk", "west/servers".
[[nodiscard]] std::string group_name(std::string_view cluster, Role role);

/// "west", for a node or a group of that cluster.
[[nodiscard]] std::string_view cluster_of_node(std::string_view node);

/// The nodes of a federation, and the groups by which faults name them.
class Roster {
 public:
  struct Member {
    std::string name;
    std::string cluster;
    Role role;
    int number;
  };

  void add_cluster(const std::string& cluster, int zookeepers, int servers, int brokers);
  /// Only its brokers are members. Its ZooKeeper and its servers are one far end each.
  void add_real_cluster(const std::string& cluster, int brokers);

  /// By cluster, and in each in the order of Role.
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] const std::vector<std::string>& clusters() const { return clusters_; }
  /// What stands for real nodes in faults on links, by the name of their group: "west/zk".
  [[nodiscard]] const NodeSet& far_ends() const { return far_ends_; }
  /// The error says that the cluster is real, and so not ours to change.
  [[nodiscard]] Status check_fake(std::string_view cluster) const;
  /// The error suggests the nearest node.
  [[nodiscard]] Result<const Member*> find(std::string_view node) const;
  /// The nodes that a node, a group or "client" stands for: at least one.
  [[nodiscard]] Result<NodeSet> resolve(std::string_view name) const;
  [[nodiscard]] Status check_cluster(std::string_view name) const;

 private:
  std::vector<std::string> clusters_;
  std::vector<Member> members_;
  NodeSet far_ends_;
};

}  // namespace cuvee::sim
