#pragma once

#include "broker/live/live_world.h"
#include "broker/runtime/runtime.h"

namespace cuvee {

/// Opens handles of ZooKeeper's C client, for runtimes of that world. Their connections go through
/// the node's own network, so names are resolved off the loop and anew for each, and the faults of
/// a testbed's links apply.
[[nodiscard]] ZooKeeperOpener live_zookeeper_opener(LiveWorld& world);

}  // namespace cuvee
