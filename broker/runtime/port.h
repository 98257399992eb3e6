#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <string_view>

#include "broker/runtime/runtime.h"

namespace cuvee {

class Port;

/// What one port allows its clients. Past `connections_max` or `held_bytes_max`, the port drops the
/// connection that has kept it waiting longest. So clients that hoard connections or bytes lose
/// them, and a new client is served.
struct PortLimits {
  std::size_t connections_max = 10'000;
  /// The limit on the bytes of all messages that are being read, worked on or sent. It never drops
  /// a connection that holds no more than an even share, nor the one whose bytes have just passed
  /// it.
  std::size_t held_bytes_max = std::size_t{1} << 30;
  /// How long a message may take to arrive once it has begun, and a reply to be sent.
  Duration message_timeout = 5min;
};

/// A connection that a Port has accepted. Read and write through this class and not through its
/// stream, so that the port's limits apply.
class PortConnection {
 public:
  PortConnection(Port& port, StreamPtr stream);
  PortConnection(const PortConnection&) = delete;
  PortConnection& operator=(const PortConnection&) = delete;
  ~PortConnection();

  [[nodiscard]] Stream& stream() const { return *stream_; }

  /// Waits for more of a message, of which the reader has consumed `taken` bytes. `deadline`
  /// applies until the message begins, and the port's message timeout after that.
  Task<Status> fill(std::size_t taken, Instant deadline);
  /// Notes that a whole message of `size` bytes has arrived. It counts as held until the next
  /// fill() or flush().
  void accept_message(std::size_t size);
  /// Reads one message that is framed as for Stream::read_frame(), by fill() and accept_message().
  Task<Result<std::string>> read_frame(std::size_t size_max, Instant deadline = never);
  void write_frame(std::string_view payload);
  /// Waits until what was written has been sent, and resets the connection if that takes too long.
  Task<Status> flush();

  [[nodiscard]] bool is_amid_message() const { return message_due_ != never; }
  /// Whether the port dropped this connection to make room, which also cancels its task.
  [[nodiscard]] bool is_dropped() const { return is_dropped_; }

  /// The requests that are being worked on. A connection with any does not count as idle.
  std::size_t responses_pending = 0;

 private:
  friend class Port;

  void recount();
  void hold(std::size_t taken);

  Port& port_;
  StreamPtr stream_;
  std::list<PortConnection*>::iterator place_;
  TaskId task_{};
  Instant message_due_ = never;  ///< Equals `never` between messages.
  std::size_t taken_ = 0;
  std::size_t held_ = 0;  ///< This connection's part of Port::held_, as last counted.
  bool is_dropped_ = false;
};

using PortConnectionPtr = std::shared_ptr<PortConnection>;

/// A listening port that runs a task for each connection and enforces PortLimits. The HTTP servers,
/// the fake servers' query ports and the fake ZooKeeper are all built on it.
///
/// Destroying it destroys those tasks, so declare it after all that they use. Other objects may
/// keep only weak pointers to its connections.
class Port {
 public:
  struct Service {
    /// Serves one connection. If this is a lambda, it must not be a coroutine itself.
    std::function<Task<>(PortConnectionPtr)> serve;
    /// Encodes the message that tells a client why it is dropped, if the protocol has one.
    std::function<std::string(const std::string& why)> drop_notice;
    /// Whether a connection's task is cancelled when the client hangs up.
    bool cancel_on_hang_up = false;
  };

  Port(Runtime& runtime, PortLimits limits, Service service);

  Status listen(const Address& address);
  /// Requires listen().
  [[nodiscard]] const Address& address() const { return address_; }
  /// Stops accepting connections.
  Task<> close() { return accepting_.stop(); }
  /// Cancels the tasks of the connections that are between messages and await no response.
  void close_idle_connections();
  /// Stops accepting connections, cancels the tasks of the open ones, and waits for them.
  Task<> stop();

 private:
  friend class PortConnection;

  Task<> accept_all(ListenerPtr listener);
  void admit(StreamPtr stream);
  void make_room_for(const PortConnection& holder);
  void drop(PortConnection& connection, const std::string& why);
  void warn(const Stream& stream, std::string_view why);

  Runtime& runtime_;
  PortLimits limits_;
  Service service_;
  Address address_;
  /// Ordered by when each was accepted, or last began or ended a message.
  std::list<PortConnection*> connections_;
  std::size_t held_ = 0;
  Instant next_warning_;
  Scope serving_;
  Scope accepting_;
};

}  // namespace cuvee
