#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "broker/zookeeper/zookeeper_wire.h"
#include "fakes/zookeeper/ensemble.h"
#include "fakes/zookeeper/quorum.h"
#include "fakes/zookeeper/tree.h"

namespace cuvee::fakes {

class ClientConnection;

/// What the members of an ensemble share in place of a consensus protocol. It does no I/O: it
/// queues events on connections and wakes members, which act on their own loops.
class EnsembleState {
 public:
  explicit EnsembleState(std::size_t size) : quorum_(size), runtimes_(size) {}

  // Members.

  /// Records that a member runs on that runtime, or that it is down if `runtime` is null.
  void set_member(std::size_t member, Runtime* runtime);
  void set_contact(const ZooKeeperEnsemble::Contact& contact);
  void elect(std::size_t member);
  [[nodiscard]] const Quorum& quorum() const { return quorum_; }
  /// Notified when the quorum changes or a session begins.
  [[nodiscard]] Signal& changed() { return changed_; }

  // Sessions.

  /// Begins or resumes the session that the client asks for, and gives the answer to its handshake.
  ZkHandshake admit(const ZkHandshake& handshake, ClientConnection& connection);
  void forget(ClientConnection& connection) { std::erase(connections_, &connection); }
  void touch(std::int64_t session);
  void end_session(std::int64_t session);
  /// Ends the sessions that are overdue, and says when the next may be.
  Instant expire_overdue();
  std::size_t expire(std::string_view client);
  [[nodiscard]] std::size_t session_count() const { return sessions_.size(); }
  [[nodiscard]] const std::vector<ClientConnection*>& connections() const { return connections_; }

  // Data.

  ZkReply commit(ZkRequest request, std::int64_t session);
  [[nodiscard]] const ZkTree& tree() const { return tree_; }
  void skip_ids(std::int64_t count) {
    tree_.skip_transactions(count);
    last_session_ += count;
  }
  /// The tree as that client is to see it now.
  const ZkTree& view_of(std::string_view client);
  /// When the client's lagging view will next take a change.
  [[nodiscard]] Instant next_change_for(std::string_view client) const;
  void set_lag(const std::string& client, Duration lag);
  void set_observer(ZooKeeperEnsemble::Observer observer) { observer_ = std::move(observer); }

 private:
  struct Session {
    std::string client;
    std::string password;
    Duration timeout;
    Instant last_heard;
  };

  struct LaggingView {
    Duration lag;
    ZkTree tree;
    std::deque<std::pair<Instant, ZkTransaction>> backlog;  ///< With the time of each commit.
  };

  /// The runtime of any member that is up, for telling the time. While none is up, the time does
  /// not matter.
  [[nodiscard]] Runtime* timekeeper() const;
  [[nodiscard]] Instant now() const;
  void on_quorum_changed();
  void drop_connections_of(std::int64_t session);
  void catch_up(std::string_view client, LaggingView& view, Instant committed_by);
  void report(const std::vector<ZkEvent>& events) const;

  Quorum quorum_;
  bool has_elected_ = false;
  std::vector<Runtime*> runtimes_;
  ZkTree tree_;
  std::map<std::string, LaggingView, std::less<>> lagging_;
  std::map<std::int64_t, Session> sessions_;
  std::int64_t last_session_ = std::int64_t{1} << 56;  ///< The top byte is a server's id.
  std::vector<ClientConnection*> connections_;
  ZooKeeperEnsemble::Observer observer_;
  Signal changed_;
};

}  // namespace cuvee::fakes
