#include "sim/kernel/simulation.h"

#include "sim/kernel/zookeeper_client.h"

namespace cuvee::sim {

Simulation::Simulation(std::uint64_t seed, TimeOfDay start_time)
    : OwnedWorld{SimulatedWorld(start_time)},
      Testbed(simulated_world, seed, open_simulated_zookeeper) {}

}  // namespace cuvee::sim
