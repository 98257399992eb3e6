#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "sim/kernel/links.h"
#include "sim/kernel/node.h"
#include "sim/kernel/trace.h"

namespace cuvee::sim {

/// Holds the nodes of one run, the links between them and their trace, in either world. The harness
/// and the tests add nodes to it, and drive the world through it as the node named "client". All
/// randomness comes from `seed`. The world must outlive the testbed.
class Testbed {
 public:
  Testbed(World& world, std::uint64_t seed, ZooKeeperOpener open_zookeeper = {});
  ~Testbed();

  /// The node is down until it is started.
  Node& add_node(const std::string& name, ProgramFactory factory);
  /// Gives null if no node has that name.
  [[nodiscard]] Node* find_node(std::string_view name);
  [[nodiscard]] std::map<std::string, Node, std::less<>>& nodes() { return nodes_; }

  [[nodiscard]] World& world() { return world_; }
  [[nodiscard]] Links& links() { return links_; }
  [[nodiscard]] Trace& trace() { return trace_; }
  /// The runtime of the harness and of tests. On the network it is "client".
  [[nodiscard]] Runtime& client() { return *client_; }

  /// Runs the world until the task, which runs as the client, has ended. If that takes longer than
  /// `limit` the task is destroyed and there is no value.
  template <class T>
  std::optional<T> try_run(Task<T> task, Duration limit) {
    std::optional<T> value;
    try_run(store(std::move(task), value), limit);
    return value;
  }
  bool try_run(Task<> task, Duration limit);

  /// Runs the world until a task that is sure to end has ended.
  template <class T>
  T run(Task<T> task) {
    auto outcome = try_run(std::move(task), 24h * 365);
    CUVEE_ASSERT(outcome, "the task ends");
    if constexpr (!std::is_void_v<T>) {
      return std::move(*outcome);
    }
  }
  void run_for(Duration duration);
  /// Says whether the condition came to hold within `limit`.
  bool run_until(const std::function<bool()>& condition, Duration limit);

 private:
  friend class Node;

  template <class T>
  static Task<> store(Task<T> task, std::optional<T>& value) {
    value.emplace(co_await task);
  }
  std::unique_ptr<Runtime> make_runtime(const std::string& name, std::uint64_t start,
                                        Network& network);

  World& world_;
  Random random_;
  ZooKeeperOpener open_zookeeper_;
  Trace trace_;
  Links links_;
  std::unique_ptr<Network> client_network_;
  std::unique_ptr<Runtime> client_;
  std::map<std::string, Node, std::less<>> nodes_;
};

}  // namespace cuvee::sim
