#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "broker/runtime/runtime.h"

namespace cuvee {

/// The one "server" that a handle of the C client knows: a loopback port that leads to the real
/// servers in turn. The C client owns its socket and resolves names with a blocking call; this way
/// it never sees a name, and its bytes travel on the runtime's streams. On the way, its list of
/// watches is split into requests that a server takes.
class ZooKeeperRelay {
 public:
  struct Settings {
    std::vector<Address> servers;
    Duration round_pause;                  ///< After each round of the servers.
    std::function<void()> on_server_gone;  ///< A server has ended a connection.
  };

  ZooKeeperRelay(Runtime& runtime, Settings settings);

  /// Gives the address to dial. `machine` is the world's own network.
  Result<Address> open(Network& machine);
  /// Only a caller from this source port is let through.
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
