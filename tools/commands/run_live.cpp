#include "tools/commands/run_live.h"

#include <algorithm>
#include <semaphore>
#include <thread>

#include "broker/live/zookeeper_client.h"
#include "sim/kernel/testbed.h"
#include "tools/commands/live_ports.h"
#include "tools/host/process.h"

namespace cuvee::tools {
namespace {

/// A run is busy until its first real wait. If all began at once they would starve each other into
/// timeouts, so only as many may be busy as there are cores.
class CpuSlot {
 public:
  CpuSlot() { turns().acquire(); }
  CpuSlot(const CpuSlot&) = delete;
  ~CpuSlot() { turns().release(); }

 private:
  static std::counting_semaphore<>& turns() {
    static std::counting_semaphore<> turns(std::max(1U, std::thread::hardware_concurrency()));
    return turns;
  }
};

Task<> give_up_turn_when_idle(Runtime& runtime, std::optional<CpuSlot>& turn) {
  constexpr Duration window = 100ms;
  Duration before{0};
  do {
    before = thread_cpu_time();
  } while (co_await runtime.sleep(window) && thread_cpu_time() - before > window / 20);
  turn.reset();
}

}  // namespace

sim::Outcome run_live(const sim::Scenario& scenario, const sim::RunOptions& options) {
  std::optional<CpuSlot> turn(std::in_place);
  prepare_to_serve();
  const std::uint64_t seed = options.seed.value_or(scenario.seed);
  const Result<LivePorts> ports =
      LivePorts::reserve(sim::roster_of(scenario), LivePorts::Choice::free, loopback, loopback);
  if (!ports) {
    return {.seed = seed, .mistake = sim::Mistake{{scenario.file}, ports.error().message}};
  }
  LiveWorld world(scenario.start_time);
  sim::Testbed testbed(world, seed, live_zookeeper_opener(world));
  if (options.trace != nullptr) {
    testbed.trace().write_to(*options.trace);
  }
  Scope watching(testbed.client());
  watching.spawn(give_up_turn_when_idle(testbed.client(), turn));
  sim::Outcome outcome = sim::run_on(testbed, scenario, ports->placement(), options);
  outcome.seed = seed;
  return outcome;
}

}  // namespace cuvee::tools
