#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "broker/runtime/network.h"
#include "broker/runtime/signal.h"
#include "broker/runtime/task.h"

namespace cuvee {

class Runtime;

/// A buffered byte stream over one connection. One task reads it, and any task may write, since a
/// write is queued whole. Destroying it closes the connection once the written bytes are sent. No
/// task may be reading it then.
class Stream final : private Transport::Receiver {
 public:
  Stream(Runtime& runtime, TransportPtr transport);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() = default;

  /// What has arrived and is not yet consumed. Valid until the next `co_await` or consume().
  [[nodiscard]] std::string_view input() const { return std::string_view(input_).substr(start_); }
  void consume(std::size_t size);
  /// Waits until input() has grown. A timeout or a cancel loses no bytes.
  Task<Status> fill(Instant deadline = never);
  /// Reads the payload that follows a big-endian 32-bit length, which is how Pinot and ZooKeeper
  /// frame their messages. A timeout or a cancel loses no bytes.
  Task<Result<std::string>> read_frame(std::size_t size_max, Instant deadline = never);
  /// Takes a frame's payload without waiting. Returns nothing if the frame has not arrived whole.
  Result<std::optional<std::string>> take_frame(std::size_t size_max);
  /// The reason why nothing more will arrive, or nothing while the stream is open. input() may
  /// still hold bytes.
  [[nodiscard]] const std::optional<Error>& end() const { return end_; }
  /// Sets a callback for when the stream ends. It may wake or cancel tasks, and do nothing else.
  void when_ended(std::function<void()> callback) { when_ended_ = std::move(callback); }

  /// Queues the bytes. It never waits or fails: a broken connection shows in the reads.
  void write(std::string bytes);
  void write_frame(std::string_view payload);
  /// Bytes written that the network has yet to take. Writers bound it, by flush() or by giving up.
  [[nodiscard]] std::size_t backlog() const { return transport_->backlog(); }
  Task<Status> flush(Instant deadline = never);
  /// Breaks the connection: reads fail at both ends.
  void reset();

  /// The name of the node at the other end if this process hosts it, and otherwise its address or
  /// "client".
  [[nodiscard]] const std::string& peer() const { return transport_->peer; }

 private:
  void on_bytes(std::string_view bytes) override;
  void on_sent() override { sent_.notify(); }
  void on_end(Error reason) override;

  Runtime& runtime_;
  std::string input_;
  std::size_t start_ = 0;
  std::optional<Error> end_;
  std::function<void()> when_ended_;
  Signal arrived_;
  Signal sent_;
  TransportPtr transport_;
};

using StreamPtr = std::unique_ptr<Stream>;

/// A listening socket. Destroying it closes the socket, and no task may be accepting then.
class Listener {
 public:
  explicit Listener(Runtime& runtime) : runtime_(runtime) {}

  /// Fails only when cancelled.
  Task<Result<StreamPtr>> accept();
  [[nodiscard]] const Address& address() const { return listening_.address; }

 private:
  friend class Runtime;

  Runtime& runtime_;
  std::deque<StreamPtr> waiting_;
  Signal arrived_;
  Network::Listening listening_;
};

using ListenerPtr = std::unique_ptr<Listener>;

/// Reserves `needed` bytes for a message that a peer says will have `claimed` bytes. The capacity
/// grows in long strides, which saves copies, but stays in proportion to what has really arrived.
void make_room(std::string& bytes, std::size_t needed, std::size_t claimed);

}  // namespace cuvee
