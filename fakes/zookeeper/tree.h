#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "broker/zookeeper/zookeeper.h"

namespace cuvee::fakes {

/// A write, with all that its outcome depends on: equal trees stay equal when both apply it.
struct ZkTransaction {
  ZkRequest request;  ///< zk_op::close removes the session's ephemeral nodes.
  std::int64_t session = 0;
  std::int64_t time_ms = 0;
};

/// ZooKeeper's data tree, with no sessions or watches.
class ZkTree {
 public:
  struct Node {
    std::string data;
    ZkStat stat;
    std::set<std::string, std::less<>> children;
  };
  using Nodes = std::map<std::string, Node, std::less<>>;

  struct Outcome {
    ZkReply reply;
    /// The events that watches may fire on, in order; none if it failed.
    std::vector<ZkEvent> events;
  };

  ZkTree();

  Outcome apply(const ZkTransaction& transaction);
  [[nodiscard]] ZkReply read(const ZkRequest& request) const;

  /// Null if there is none.
  [[nodiscard]] const Node* find(std::string_view path) const;
  [[nodiscard]] const Nodes& nodes() const { return nodes_; }
  /// The id of the last transaction that changed anything.
  [[nodiscard]] std::int64_t zxid() const { return zxid_; }
  void skip_transactions(std::int64_t count) { zxid_ += count; }

 private:
  /// How to take back one step of a multi.
  struct Undo {
    std::string path;
    std::optional<Node> node;  ///< The node as it was, without its children.
    ZkStat parent_stat;
  };

  struct Work {
    const ZkTransaction& transaction;
    std::vector<ZkEvent> events;
    std::vector<Undo> undo;
  };

  ZkReply apply_multi(Work& work);
  ZkReply apply_step(const ZkRequest& request, Work& work);
  ZkReply create(const ZkRequest& request, Work& work);
  void remove(const std::string& path, Work& work);
  void remember(const std::string& path, Work& work);
  void restore(Undo undo);
  void link(const std::string& path, Node node);
  void unlink(const std::string& path);
  void count_child_change(std::string_view child, Work& work);
  [[nodiscard]] Node& parent_of(std::string_view path);

  Nodes nodes_;
  std::set<std::pair<std::int64_t, std::string>> ephemerals_;  ///< Owner and path.
  std::int64_t zxid_ = 0;
};

}  // namespace cuvee::fakes
