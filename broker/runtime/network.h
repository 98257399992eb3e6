#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "broker/base/result.h"
#include "broker/runtime/address.h"

namespace cuvee {

/// One end of a TCP-like connection, as a world provides it. Nodes use Stream instead.
class Transport {
 public:
  class Receiver {
   public:
    virtual void on_bytes(std::string_view bytes) = 0;
    /// Called when the backlog has shrunk.
    virtual void on_sent() = 0;
    /// Called at most once, when nothing more will arrive.
    virtual void on_end(Error reason) = 0;

   protected:
    ~Receiver() = default;
  };

  /// Closes the connection once the bytes already queued have been sent.
  virtual ~Transport() = default;

  /// Starts delivering to `receiver`, which must outlive the transport and must not destroy it from
  /// inside a call.
  virtual void attach(Receiver& receiver) = 0;
  /// Queues the bytes whole. They are dropped if the connection has broken.
  virtual void send(std::string bytes) = 0;
  /// Bytes queued that the network has yet to take.
  [[nodiscard]] virtual std::size_t backlog() const = 0;
  /// With false, applies backpressure to the peer. Bytes already on their way may still arrive.
  virtual void set_receiving(bool receiving) = 0;
  /// Breaks the connection, dropping what is queued.
  virtual void reset() = 0;

  Address local;
  Address remote;
  /// The name of the node at the other end if that is known, and otherwise its address.
  std::string peer;
};

using TransportPtr = std::unique_ptr<Transport>;

/// A handle to a dial or a listen that is under way. Destroying it cancels the operation and drops
/// its handler.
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
    Address address;  ///< Has the port that was picked, if 0 was asked for.
    std::unique_ptr<Pending> pending;
  };

  virtual ~Network() = default;
  /// Resolves the host anew on each call. The handler may destroy the Pending.
  [[nodiscard]] virtual std::unique_ptr<Pending> dial(const Address& address,
                                                      DialHandler handler) = 0;
  [[nodiscard]] virtual Result<Listening> listen(const Address& address, AcceptHandler handler) = 0;
};

}  // namespace cuvee
