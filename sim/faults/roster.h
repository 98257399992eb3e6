#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/result.h"

namespace cuvee::sim {

enum class Role { zookeeper, controller, server, broker };

using NodeSet = std::set<std::string, std::less<>>;

/// Gives a name such as "west/zk2", "west/controller" or "west/server1". Numbers begin at 1.
[[nodiscard]] std::string node_name(std::string_view cluster, Role role, int number = 1);

/// Gives a name such as "west/zk" or "west/servers".
[[nodiscard]] std::string group_name(std::string_view cluster, Role role);

/// Gives "west" for any node or group of that cluster.
[[nodiscard]] std::string_view cluster_of_node(std::string_view node);

/// The names and roles of a federation's nodes, and the groups by which faults name them. It is
/// built from a scenario before any node exists, so that a file's names can be checked as it is
/// read.
class Roster {
 public:
  struct Member {
    std::string name;
    std::string cluster;
    Role role;
    int number;
  };

  void add_cluster(const std::string& cluster, int zookeepers, int servers, int brokers);
  /// Adds a cluster of which only the brokers run here. Its ZooKeeper and its servers each become
  /// one of far_ends().
  void add_real_cluster(const std::string& cluster, int brokers);

  /// The members are ordered by cluster, and then by Role.
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] const std::vector<std::string>& clusters() const { return clusters_; }
  /// The groups, such as "west/zk", that stand for a real cluster's nodes in faults on links.
  [[nodiscard]] const NodeSet& far_ends() const { return far_ends_; }
  /// Fails if the cluster is real, since a scenario may not change it.
  [[nodiscard]] Status check_fake(std::string_view cluster) const;
  /// Finds a node by name. The error suggests the nearest name.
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
