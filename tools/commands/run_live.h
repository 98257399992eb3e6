#pragma once

#include "sim/scenario/run.h"

namespace cuvee::tools {

/// Live runs mostly wait, so many share a core.
inline constexpr unsigned live_runs_at_once = 64;

/// Runs a scenario on loopback sockets, in real time, and with ZooKeeper's C client.
[[nodiscard]] sim::Outcome run_live(const sim::Scenario& scenario, const sim::RunOptions& options);

}  // namespace cuvee::tools
