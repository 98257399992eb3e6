#pragma once

#include "sim/kernel/simulated_world.h"
#include "sim/kernel/testbed.h"

namespace cuvee::sim {

namespace detail {
/// A base class, so that the world is built before the testbed and outlives it.
struct OwnedWorld {
  SimulatedWorld simulated_world;
};
}  // namespace detail

/// A testbed in a simulated world of its own.
class Simulation : private detail::OwnedWorld, public Testbed {
 public:
  explicit Simulation(std::uint64_t seed = 0, TimeOfDay start_time = default_start_time);

  [[nodiscard]] Instant now() const { return simulated_world.now(); }
};

}  // namespace cuvee::sim
