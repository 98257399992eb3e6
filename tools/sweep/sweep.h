#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tools/sweep/trials.h"

namespace cuvee::sweep {

/// One distinct failure, as small as it has been made so far.
struct SweepFailure {
  std::uint64_t seed = 0;  ///< The first seed that showed the failure.
  sim::Defect defect;
  std::size_t steps = 0;
  std::size_t steps_at_first = 0;
  std::string scenario;  ///< The text of a scenario file.
};

struct Totals {
  std::uint64_t runs = 0;
  std::uint64_t failed_runs = 0;
  std::uint64_t reruns = 0;
  sim::CheckCounts checks;
  std::chrono::milliseconds simulated{0};
  Duration wall{0};
  /// The hits of each probe, including probes never reached.
  std::map<std::string, std::uint64_t> probes;
  std::vector<SweepFailure> failures;
};

struct SweepSettings {
  TrialSettings trials;
  std::uint64_t first_seed = 0;
  /// The number of runs in the whole sweep. This shard takes the runs whose number, modulo
  /// `shards`, is `shard`.
  std::uint64_t runs = UINT64_MAX;
  std::uint64_t shard = 0;
  std::uint64_t shards = 1;
  Duration time = Duration::max();  ///< When to stop. Failures found by then are still shrunk.
  std::size_t failures_max = 20;    ///< The sweep ends at this many distinct failures.
  unsigned jobs = 1;

  /// Called several times a second. True ends the sweep, and its shrinking, at once.
  std::function<bool(const Totals&)> should_stop;
  /// Called when a failure is found, each time it shrinks, and with `is_final` when shrinking is
  /// done.
  std::function<void(const SweepFailure&, bool is_final)> on_failure;
};

/// Runs generated scenarios in child processes, so the caller must have no other threads.
[[nodiscard]] Totals run_sweep(const SweepSettings& settings);

}  // namespace cuvee::sweep
