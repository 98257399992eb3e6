#pragma once

#include <functional>

#include "broker/runtime/address.h"
#include "sim/faults/roster.h"

namespace cuvee::sim {

/// Gives the host `west-server1` for the node `west/server1`, with Pinot's usual port.
[[nodiscard]] Address simulated_address(const Roster::Member& node, bool admin);

/// Where a federation's nodes listen.
struct NodePlacement {
  /// Gives a node's address, which must not change between calls. Only servers are asked for an
  /// admin address.
  std::function<Address(const Roster::Member& node, bool admin)> address = simulated_address;
  /// On real sockets, links have no latency unless the scenario gives them some.
  bool is_live = false;
};

}  // namespace cuvee::sim
