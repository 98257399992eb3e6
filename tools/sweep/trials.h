#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "sim/explore/defect.h"
#include "tools/sweep/child.h"

// The work that a sweep gives to child processes.

namespace cuvee::sweep {

struct TrialSettings {
  const sim::Scenario* base = nullptr;  ///< The user's federation, or null to generate one.
  /// A run that takes more processor time counts as hung.
  Duration run_time_max = 30s;
  /// Runs one scenario. Tests replace it by a function that fails.
  std::function<sim::Outcome(const sim::Scenario&)> run = [](const sim::Scenario& scenario) {
    return sim::run_scenario(scenario);
  };
};

/// SIGPROF ends this process once it has used `run_time_max` more. The timer counts processor time,
/// so a busy machine makes no false hangs.
void limit_processor_time(const TrialSettings& settings);

/// One seed in this many is run a second time, from its written file.
inline constexpr std::uint64_t seeds_for_each_rerun = 32;

/// Sends one message a seed: "answers", "refusals", "by_wire", "by_rows", "skipped",
/// "simulated_ms", "rerun", "probes", and for a defect its "kind" and "summary".
void try_seeds(std::span<const std::uint64_t> seeds, const TrialSettings& settings,
               const Child::Send& send);

/// Sends "file", "steps" and "summary" for each smaller scenario that still has that defect.
void shrink_seed(std::uint64_t seed, const sim::Defect& original, const TrialSettings& settings,
                 const Child::Send& send);

/// The defect that a child's crash or hang stands for. See Child::abnormal_exit().
[[nodiscard]] sim::Defect defect_of_exit(int abnormal_exit, const TrialSettings& settings);

}  // namespace cuvee::sweep
