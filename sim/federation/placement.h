#pragma once

#include <functional>

#include "broker/runtime/address.h"
#include "sim/faults/roster.h"

namespace cuvee::sim {

/// Host `west-server1` for node `west/server1`, on Pinot's usual port.
[[nodiscard]] Address simulated_address(const Roster::Member& node, bool admin);

/// Where a federation's nodes listen.
struct Placement {
  /// The same each time that it is asked. Only servers are asked for an admin address.
  std::function<Address(const Roster::Member& node, bool admin)> address = simulated_address;
  /// On real sockets, links have no latency unless the scenario gives them some.
  bool is_live = false;
};

}  // namespace cuvee::sim
