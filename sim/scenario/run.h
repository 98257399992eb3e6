#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "broker/http/http.h"
#include "sim/check/checker.h"
#include "sim/federation/placement.h"
#include "sim/format/scenario.h"
#include "sim/scenario/problem.h"
#include "sim/scenario/story.h"

namespace cuvee::sim {

/// A reason why a run failed.
struct RunFinding {
  Place place;            ///< The step at fault, if there is one.
  std::string invariant;  ///< The invariant that broke, or empty if an expectation failed.
  Instant time;
  Problems problems;
  Story story;
  std::string tag = {};  ///< The tag of the query at fault, if there is one.
};

/// A plain value that says how one run went.
struct Outcome {
  std::uint64_t seed = 0;
  std::optional<Mistake> mistake;  ///< The scenario cannot be run as it is.
  /// A run ends with the first step that fails, or during which an invariant breaks.
  std::vector<RunFinding> findings;
  std::vector<Violation> violations;  ///< These include the violations that the scenario expects.
  std::vector<Mistake> notes;         ///< Warnings that do not fail the run.
  std::size_t steps_run = 0;
  Duration elapsed{0};       ///< The time that passed in the run's own world.
  std::uint64_t digest = 0;  ///< See Trace::digest.
  CheckCounts counts;
  /// Set if RunOptions::records is. See Recorder::finish.
  std::shared_ptr<const Json> recording = {};

  [[nodiscard]] bool passed() const { return !mistake && findings.empty(); }
};

/// For each step that was taken, its last reply if it had one.
using StepReplies = std::vector<std::optional<HttpResponse>>;

struct RunOptions {
  std::optional<std::uint64_t> seed;  ///< When absent, the scenario's own.
  std::ostream* trace = nullptr;      ///< Gets every event as a line of JSON.
  bool records = false;               ///< Whether to record the run for an HTML report.
  /// If set, it receives the steps' replies, and a step that gets a reply is not judged.
  StepReplies* replies = nullptr;
};

/// Runs the scenario in a simulation of its own. Any number may run at once, on different threads.
[[nodiscard]] Outcome run_scenario(const Scenario& scenario, const RunOptions& options = {});

/// Runs the scenario on a testbed that has no nodes yet. Invariants are checked unless the run is
/// live. The caller fills in the outcome's seed.
[[nodiscard]] Outcome run_on(Testbed& testbed, const Scenario& scenario, NodePlacement placement,
                             const RunOptions& options = {});

}  // namespace cuvee::sim
