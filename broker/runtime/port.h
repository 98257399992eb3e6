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

/// Past either of the first two, a port makes room by dropping the guest that has kept it waiting
/// longest. So those who hoard connections or bytes lose them, and a newcomer is served.
struct PortLimits {
  std::size_t connections_max = 10'000;
  /// In all the messages that are being read, worked on or sent. A guest that holds no more than
  /// an even share of it is never dropped for it, and nor is the one that has just passed it.
  std::size_t held_bytes_max = std::size_t{1} << 30;
  /// For a message to arrive once it has begun, and for a reply to be taken.
  Duration patience = 5min;
};

/// A connection to a Port. Its waits keep to the port's limits, so read and write through it.
class Guest {
 public:
  Guest(Port& port, StreamPtr stream);
  Guest(const Guest&) = delete;
  Guest& operator=(const Guest&) = delete;
  ~Guest();

  [[nodiscard]] Stream& stream() const { return *stream_; }

  /// Waits for more of a message, of which the reader has consumed `taken` bytes. The deadline
  /// holds until the message begins.
  Task<Status> fill(std::size_t taken, Instant deadline);
  /// A message of that size has come whole. It counts as held until the next fill() or flush().
  void accept_message(std::size_t size);
  /// Both of those, for a message that is framed as Stream::read_frame() has it.
  Task<Result<std::string>> read_frame(std::size_t size_max, Instant deadline = never);
  void write_frame(std::string_view payload);
  /// Resets the connection if what was written is not taken in time.
  Task<Status> flush();

  [[nodiscard]] bool is_amid_message() const { return message_due_ != never; }
  /// Whether it was dropped to make room. Its task has then been cancelled.
  [[nodiscard]] bool is_dropped() const { return is_dropped_; }

  /// While there are any, the guest is not the one that keeps the port waiting.
  std::size_t answers_owed = 0;

 private:
  friend class Port;

  void recount();
  void hold(std::size_t taken);

  Port& port_;
  StreamPtr stream_;
  std::list<Guest*>::iterator place_;
  TaskId task_{};
  Instant message_due_ = never;  ///< Never between messages.
  std::size_t taken_ = 0;
  std::size_t held_ = 0;  ///< As last counted.
  bool is_dropped_ = false;
};

using GuestPtr = std::shared_ptr<Guest>;

/// An open port, with a task for each connection. Destroying it destroys those tasks, so declare
/// it after all that they use. Others may keep only weak pointers to its guests.
class Port {
 public:
  struct Service {
    /// As a lambda it must not be a coroutine itself.
    std::function<Task<>(GuestPtr)> serve;
    /// The bytes that tell a guest why it is dropped, if the protocol has any.
    std::function<std::string(const std::string& why)> farewell;
    /// Whether a guest's task is cancelled when it hangs up.
    bool cancel_on_hang_up = false;
  };

  Port(Runtime& runtime, PortLimits limits, Service service);

  Status listen(const Address& address);
  /// Requires listen().
  [[nodiscard]] const Address& address() const { return address_; }
  /// Takes no more connections.
  Task<> close() { return accepting_.stop(); }
  /// Cancels the tasks of the guests that are between messages and are owed nothing.
  void dismiss_idle_guests();
  /// close(), then cancels the guests' tasks and waits for them.
  Task<> stop();

 private:
  friend class Guest;

  Task<> accept_all(ListenerPtr listener);
  void admit(StreamPtr stream);
  void make_room_for(const Guest& holder);
  void drop(Guest& guest, const std::string& why);
  void warn(const Stream& stream, std::string_view why);

  Runtime& runtime_;
  PortLimits limits_;
  Service service_;
  Address address_;
  std::list<Guest*> guests_;  ///< By when each came, or last began or ended a message.
  std::size_t held_ = 0;
  Instant next_warning_;
  Scope serving_;
  Scope accepting_;
};

}  // namespace cuvee
