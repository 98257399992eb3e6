#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "broker/runtime/port.h"
#include "broker/zookeeper/zookeeper_wire.h"
#include "fakes/zookeeper/ensemble_state.h"

namespace cuvee::fakes {

/// One client's connection to one member. It reads the client's calls, answers them in order, and
/// keeps the client's watches, which end with it.
class ClientConnection {
 public:
  ClientConnection(Runtime& runtime, EnsembleState& state, std::size_t member,
                   PortConnectionPtr connection);
  ClientConnection(const ClientConnection&) = delete;
  ClientConnection& operator=(const ClientConnection&) = delete;
  ~ClientConnection() { state_.forget(*this); }

  /// Ends when the connection should be closed.
  Task<> serve();

  // on_changes(), wake() and drop() may be called from any node, so they only leave work for this
  // member's loop.
  void on_changes(const std::vector<ZkEvent>& events);
  void wake() { woken_.notify(); }
  void drop();

  [[nodiscard]] std::size_t member() const { return member_; }
  [[nodiscard]] const std::string& client() const { return connection_->stream().peer(); }
  [[nodiscard]] std::int64_t session() const { return session_; }
  [[nodiscard]] std::size_t watch_count() const { return watches_.size(); }

 private:
  /// A write that has been made, and is answered once the client's view has reached `zxid`.
  struct PendingWrite {
    ZkCall call;
    ZkReply reply;
    std::int64_t zxid;
  };

  Task<bool> shake_hands();
  Task<> read_calls();
  void advance();
  void answer_at_once(const ZkCall& call, const ZkTree& view);
  void restore_watches(const ZkCall& call, const ZkTree& view);
  void send_events();
  void send_reply(const ZkCall& call, const ZkReply& reply, const ZkTree& view);

  Runtime& runtime_;
  EnsembleState& state_;
  std::size_t member_;
  PortConnectionPtr connection_;
  std::int64_t session_ = 0;
  bool dropped_ = false;
  ZkWatches watches_;
  std::vector<ZkEvent> events_;  ///< Fired, and yet to be sent.
  std::deque<PendingWrite> written_;
  std::deque<ZkCall> waiting_;  ///< Calls that wait behind `written_`. The first is a read.
  Signal woken_;
};

}  // namespace cuvee::fakes
