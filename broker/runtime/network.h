#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "broker/runtime/address.h"
#include "broker/runtime/result.h"

namespace cuvee {

/// One end of a TCP-like connection, as a world provides it. Nodes use Stream instead.
class Transport {
 public:
  class Receiver {
   public:
    virtual void on_bytes(std::string_view bytes) = 0;
    /// The backlog has shrunk.
    virtual void on_sent() = 0;
    /// Nothing more will arrive. Called at most once.
    virtual void on_end(Error reason) = 0;

   protected:
    ~Receiver() = default;
  };

  /// Closes the connection behind the bytes already sent.
  virtual ~Transport() = default;

  /// Nothing is delivered before this. The receiver must outlive the transport, and must not
  /// destroy it from inside a call.
  virtual void attach(Receiver& receiver) = 0;
  /// Queues the bytes whole. They are dropped if the connection has broken.
  virtual void send(std::string bytes) = 0;
  /// Bytes queued that the network has yet to take.
  [[nodiscard]] virtual std::size_t backlog() const = 0;
  /// False asks that the peer be held back; bytes on their way may still arrive.
  virtual void set_receiving(bool receiving) = 0;
  /// Breaks the connection, dropping what is queued.
  virtual void reset() = 0;

  Address local;
  Address remote;
  /// The node at the other end where that is known, else its address.
  std::string peer;
};

using TransportPtr = std::unique_ptr<Transport>;

/// A call that is under way; destroying it withdraws the call and its handler.
class Pending {
 public:
  virtual ~Pending() = default;
};

/// Dials and listens. Handlers run on the world's thread, never inside the call that gave them.
class Network {
 public:
  using DialHandler = std::function<void(Result<TransportPtr>)>;
  using AcceptHandler = std::function<void(TransportPtr)>;

  struct Listening {
    Address address;  ///< With the port that was picked, if 0 was asked for.
    std::unique_ptr<Pending> pending;
  };

  virtual ~Network() = default;
  /// Resolves the host anew on each call. The handler may destroy the Pending.
  [[nodiscard]] virtual std::unique_ptr<Pending> dial(const Address& address,
                                                      DialHandler handler) = 0;
  [[nodiscard]] virtual Result<Listening> listen(const Address& address, AcceptHandler handler) = 0;
};

}  // namespace cuvee
