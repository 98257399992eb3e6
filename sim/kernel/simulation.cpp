#include "sim/kernel/simulation.h"

namespace cuvee::sim {

Simulation::Simulation(std::uint64_t seed, TimeOfDay start_time)
    : OwnedWorld{SimulatedWorld(start_time)}, Testbed(simulated_world, seed) {}

}  // namespace cuvee::sim
