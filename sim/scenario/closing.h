#pragma once

#include "sim/scenario/runner.h"

// What follows a simulated run's last step, for the invariants `recovery` and `no-leak`.

namespace cuvee::sim {

/// Heals every fault, waits as long as recovery may take, and sends the checker's recovery queries.
Task<> check_recovery(Federation& federation, Runner& runner, Checker& checker);

/// Tells the checker what still runs once no client waits, then stops every node and tells it what
/// remains. It runs the world itself. Gives false if the nodes did not stop within `limit`.
[[nodiscard]] bool check_for_leaks(Federation& federation, Checker& checker, Duration limit);

}  // namespace cuvee::sim
