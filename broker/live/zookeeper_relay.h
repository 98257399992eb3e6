#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "broker/runtime/runtime.h"

namespace cuvee {

/// A loopback proxy between ZooKeeper's C client and the real servers, which it tries in turn.
///
/// The C client owns its socket and resolves names with a blocking call. Behind the proxy it never
/// sees a name, and its bytes travel on the runtime's streams. The proxy also splits the client's
/// list of watches into requests that are small enough for a server.
class ZooKeeperRelay {
 public:
  struct Settings {
    std::vector<Address> servers;
    Duration round_pause;                  ///< The wait after every server has been tried once.
    std::function<void()> on_server_gone;  ///< Called when a server has ended a connection.
  };

  ZooKeeperRelay(Runtime& runtime, Settings settings);

  /// Starts listening on `machine`, the world's own network, and returns the address to dial.
  Result<Address> open(Network& machine);
  /// Accepts connections only from this source port.
  void expect(std::uint16_t port) { expected_port_ = port; }

 private:
  Task<> relay(StreamPtr client);
  Task<StreamPtr> dial_next_server();

  Runtime& runtime_;
  Settings settings_;
  std::size_t dials_ = 0;
  bool has_warned_ = false;
  std::uint16_t expected_port_ = 0;
  TaskId current_{};
  Network::Listening listening_;
  Scope scope_;
};

}  // namespace cuvee
