#pragma once

#include <memory>

#include "broker/runtime/runtime.h"
#include "broker/zookeeper/zookeeper.h"

namespace cuvee::sim {

/// A ZooKeeperOpener for a client that behaves as ZooKeeper's C client does, but over the runtime's
/// streams and timers, so that it runs in simulation.
[[nodiscard]] std::unique_ptr<ZooKeeper> open_simulated_zookeeper(Runtime& runtime,
                                                                  ZkOptions options);

}  // namespace cuvee::sim
