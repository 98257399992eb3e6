#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "broker/runtime/runtime.h"
#include "broker/zookeeper/zookeeper.h"

namespace cuvee {

/// A node's session with one ensemble. It starts to connect at once and never gives up: after an
/// expiry, or a session timeout of silence, it takes a new handle and so a new session. Destroying
/// it does not close the session; see close(). It must outlive its mirrors and the tasks that call
/// it.
class ZkSession {
 public:
  struct Settings {
    ZkAddress address;
    Duration timeout = 30s;
    std::size_t in_flight_max = 256;
  };

  /// Lets a mirror hear of the session's events. It is called on the node's loop.
  class Observer {
   public:
    /// `expired` stands for every end of a session: all watches are gone.
    virtual void on_event(const ZkEvent& event) = 0;
    /// has_room() has become true.
    virtual void on_room() = 0;

   protected:
    ~Observer() = default;
  };

  ZkSession(Runtime& runtime, Settings settings);
  ZkSession(const ZkSession&) = delete;
  ZkSession& operator=(const ZkSession&) = delete;

  /// Waits for a connection, sends the request once, and waits for the reply. With no deadline it
  /// waits for a connection for ever, and then for at most a session timeout.
  Task<ZkReply> call(ZkRequest request, Instant deadline = never);
  /// Sends each request as call() does, pipelined in order. Unlike the steps of a multi, each
  /// succeeds or fails alone.
  Task<std::vector<ZkReply>> call_all(std::vector<ZkRequest> requests, Instant deadline = never);
  /// From now on last_reply() counts only syncs, which a server answers once it has all that its
  /// leader had. Other calls wait behind them, so a server that lags slows the session or loses it.
  /// Waits for the first.
  Task<> keep_in_sync();
  /// Ends the session, and so its ephemeral nodes, waiting at most a second for that. It connects
  /// no more, and calls give session_expired.
  Task<> close();

  /// The session's id, or 0 while there is none. A new value means that the old session's ephemeral
  /// nodes are gone, or will go.
  [[nodiscard]] std::int64_t id() const { return id_; }
  [[nodiscard]] bool is_connected() const { return connected_; }
  /// Notified when id() or is_connected() changes.
  [[nodiscard]] Signal& changed() { return changed_; }
  /// When the newest call that a server has answered was sent: every watch that fired before then
  /// has been heard. While all is well it is at most a sixth of the timeout old.
  [[nodiscard]] std::optional<Instant> last_reply() const { return last_reply_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] Runtime& runtime() const { return runtime_; }

  // For callers that keep a queue of their own.

  [[nodiscard]] bool has_room() const { return connected_ && in_flight_ < settings_.in_flight_max; }
  /// Requires has_room(). If the session ends first, the handler is never called.
  void send(ZkRequest request, ZooKeeper::Handler handler);
  void add_observer(Observer& observer) { observers_.push_back(&observer); }
  void remove_observer(Observer& observer) { std::erase(observers_, &observer); }

 private:
  void open_handle();
  void drop_handle();
  void on_event(const ZkEvent& event);
  void announce(const ZkEvent& event);
  void transmit(ZkRequest request, ZooKeeper::Handler handler);
  void send_heartbeat();
  void on_alarm();
  void arm();
  [[nodiscard]] Instant heartbeat_due() const;

  Runtime& runtime_;
  Settings settings_;
  std::vector<Observer*> observers_;
  std::int64_t id_ = 0;
  std::uint64_t handles_dropped_ = 0;
  bool connected_ = false;
  bool expired_ = false;
  bool closed_ = false;
  bool awaits_heartbeat_ = false;
  Instant heartbeat_ended_{};
  bool wants_syncs_ = false;
  bool has_synced_ = false;
  std::size_t in_flight_ = 0;
  int fruitless_connections_ = 0;  ///< Connections made since the last reply.
  std::optional<Instant> last_reply_;
  Instant give_up_at_{};        ///< When this handle is replaced, unless a server answers first.
  Duration connect_timeout_{};  ///< How long the next handle may take to connect.
  Signal changed_;
  Signal progress_;  ///< A call has been answered or lost, or there is room for one.
  CallbackAlarm alarm_;
  std::unique_ptr<ZooKeeper> handle_;
};

}  // namespace cuvee
