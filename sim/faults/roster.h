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

  /// By cluster, and in each in the order of Role.
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] const std::vector<std::string>& clusters() const { return clusters_; }
  /// The error suggests the nearest node.
  [[nodiscard]] Result<const Member*> find(std::string_view node) const;
  /// The nodes that a node, a group or "client" stands for: at least one.
  [[nodiscard]] Result<NodeSet> resolve(std::string_view name) const;
  [[nodiscard]] Status check_cluster(std::string_view name) const;

 private:
  std::vector<std::string> clusters_;
  std::vector<Member> members_;
};

}  // namespace cuvee::sim
