#include "sim/check/invariants/no_leak.h"

#include <fmt/core.h>

namespace cuvee::sim::check {

Instant end_of_abandoned_work(const Topology& topology, const std::deque<Exchange>& exchanges) {
  Instant end;
  for (const Exchange& exchange : exchanges) {
    if (exchange.answered == never && !topology.cancelling_clusters.contains(exchange.cluster)) {
      end = std::max(end, exchange.sent + exchange.timeout);
    }
  }
  return end;
}

std::vector<std::string> describe_leaks(const std::vector<Leftover>& leftovers) {
  std::vector<std::string> evidence;
  for (const Leftover& leftover : leftovers) {
    if (leftover.count > 0) {
      evidence.push_back(fmt::format("{}: {} {}", leftover.place, leftover.count, leftover.what));
    }
  }
  return evidence;
}

}  // namespace cuvee::sim::check
