#include "tools/commands/run_live.h"

#include "broker/live/zookeeper_client.h"
#include "sim/kernel/testbed.h"
#include "tools/commands/live_ports.h"
#include "tools/host/process.h"

namespace cuvee::tools {

sim::Outcome run_live(const sim::Scenario& scenario, const sim::RunOptions& options) {
  prepare_to_serve();
  const std::uint64_t seed = options.seed.value_or(scenario.seed);
  const Result<LivePorts> ports =
      LivePorts::reserve(sim::roster_of(scenario), LivePorts::Choice::free, loopback, loopback);
  if (!ports) {
    return {.seed = seed, .mistake = sim::Mistake{{scenario.file}, ports.error().message}};
  }
  LiveWorld world;
  sim::Testbed testbed(world, seed, live_zookeeper_opener(world));
  if (options.trace != nullptr) {
    testbed.trace().write_to(*options.trace);
  }
  sim::Outcome outcome = sim::run_on(testbed, scenario, ports->placement());
  outcome.seed = seed;
  return outcome;
}

}  // namespace cuvee::tools
