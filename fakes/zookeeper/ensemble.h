#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/runtime/program.h"
#include "broker/runtime/runtime.h"
#include "broker/zookeeper/zookeeper.h"

namespace cuvee::fakes {

class EnsembleState;

/// A fake ZooKeeper ensemble: the tree and sessions that its members share and that outlive their
/// crashes, and the knobs that faults turn. Members serve ZooKeeper's client protocol while they
/// are in contact with a leader that has a majority. A new ensemble, or one of a single member,
/// serves at once; other elections take under a second. Sessions expire only while there is a
/// leader, and their timers begin anew with each. Copies of this are the same ensemble.
class ZooKeeperEnsemble {
 public:
  using Contact = std::function<bool(std::size_t from, std::size_t to)>;
  /// Null `data` is a deletion.
  using Observer = std::function<void(std::string_view path, const std::string* data)>;

  explicit ZooKeeperEnsemble(std::size_t size = 1);

  /// Makes the program of one member, counted from 0, for one start. It is ready while it serves.
  [[nodiscard]] std::unique_ptr<Program> make_member(Runtime& runtime, std::size_t index,
                                                     Address address) const;

  /// Call it before starting an ensemble that takes the place of `predecessors` others. Their
  /// clients are then told that their sessions have expired, rather than turned away or given
  /// another's.
  void succeed(std::uint32_t predecessors);

  // The stored tree, whether or not any member runs. Writes fire watches as a client's do.

  /// Sets the node, or creates it with its parents. Fails for a bad path or an ephemeral parent.
  Status put(const std::string& path, std::string data);
  /// Removes the node and all beneath it. A node that is missing is no failure.
  void remove(const std::string& path);
  [[nodiscard]] std::optional<std::string> get(std::string_view path) const;
  [[nodiscard]] std::optional<ZkStat> stat(std::string_view path) const;
  /// The sorted names of the node's children. Empty if the node is missing.
  [[nodiscard]] std::vector<std::string> children(std::string_view path) const;
  /// Tells the observer of every node that there is, and from then on of each committed change. The
  /// observer must not write. An empty function removes it.
  void observe(Observer observer);

  // Faults. A client is named as Stream::peer() names it.

  /// Members send each other nothing, so whoever breaks their links or freezes them says so here,
  /// after each change. `contact` gives false if the link from one to the other is silent or
  /// refused, and false for (i, i) if member i is frozen. Crashes and stops need not be reported.
  /// The function is not kept.
  void set_contact(const Contact& contact);
  /// Ends that client's sessions, and says how many there were.
  std::size_t expire(std::string_view client);
  /// Serves the client from a copy of the tree that takes each change `lag` late, as a lagging
  /// follower does. The client's own writes are answered once the copy has them. Zero ends the lag.
  void set_lag(const std::string& client, Duration lag);

  [[nodiscard]] bool has_leader() const;
  /// The number of sessions. A crashed client's session counts until it expires.
  [[nodiscard]] std::size_t session_count() const;
  /// The number of watches on open connections.
  [[nodiscard]] std::size_t watch_count() const;
  [[nodiscard]] std::size_t connection_count() const;

 private:
  std::shared_ptr<EnsembleState> state_;
};

}  // namespace cuvee::fakes
