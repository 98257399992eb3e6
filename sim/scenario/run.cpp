#include "sim/scenario/run.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/federation/audit.h"
#include "sim/kernel/simulation.h"
#include "sim/scenario/closing.h"
#include "sim/scenario/recorder.h"
#include "sim/scenario/runner.h"

namespace cuvee::sim {
namespace {

/// Every part of a run has its own bound, so only a bug can use this up.
constexpr Duration phase_time_max = 1h;

Duration time_allowed(const Step& step) {
  const auto* wait = std::get_if<WaitStep>(&step.action);
  return phase_time_max + step.expected.within.value_or(0s) +
         (wait != nullptr ? wait->duration : 0s);
}

/// One run from start to end: it starts the federation, takes the steps until one fails, and then
/// checks recovery and leaks.
class ScenarioRun {
 public:
  ScenarioRun(const Scenario& scenario, Federation& federation, Checker* checker,
              Recorder* recorder)
      : scenario_(scenario),
        federation_(federation),
        testbed_(federation.testbed()),
        checker_(checker),
        recorder_(recorder),
        runner_(federation, checker, recorder) {}

  Outcome run(StepReplies* replies) && {
    replies_ = replies;
    if (start() &&
        std::ranges::all_of(scenario_.steps, std::bind_front(&ScenarioRun::take, this))) {
      close();
    }
    if (checker_ != nullptr) {
      outcome_.violations = checker_->violations();
      outcome_.counts = checker_->counts();
    }
    return std::move(outcome_);
  }

 private:
  bool start() {
    const std::optional<Status> started = testbed_.try_run(federation_.start(), phase_time_max);
    if (!started || !*started) {
      fail({.problems = {{"the federation did not start" +
                          (started ? ": " + started->error().message : "")}}});
    }
    return outcome_.passed();
  }

  /// A step in the background leaves its expectations to its `await`, but the checker must know
  /// the errors that it expects when the answer comes. `step` is one of the scenario's.
  [[nodiscard]] Step with_awaited_errors(const Step& step) const {
    Step copy = step;
    const auto later = std::span(scenario_.steps).subspan(&step - scenario_.steps.data());
    const auto awaits_it = [&](const Step& other) {
      const auto* await = std::get_if<AwaitStep>(&other.action);
      return await != nullptr && await->name == step.name;
    };
    if (const auto await = step.name.empty() ? later.end() : std::ranges::find_if(later, awaits_it);
        await != later.end()) {
      copy.expected.errors = await->expected.errors;
    }
    return copy;
  }

  bool take(const Step& step) {
    std::optional<StepResult> result =
        testbed_.try_run(runner_.run(with_awaited_errors(step)), time_allowed(step));
    if (!result) {
      result = {.problems = {{"the step did not end in " + to_string(time_allowed(step))}}};
    }
    ++outcome_.steps_run;
    for (const Problem& note : result->notes) {
      outcome_.notes.push_back({step.place, note.summary});
    }
    if (replies_ != nullptr) {
      replies_->push_back(result->reply);
    }
    if (!result->problems.empty() && (replies_ == nullptr || !result->reply)) {
      fail({.place = step.place, .problems = std::move(result->problems), .tag = result->tag},
           result->node);
    }
    return collect_violations(result->node);
  }

  void close() {
    bool ended = testbed_.try_run(runner_.await_all(), phase_time_max);
    if (recorder_ != nullptr) {
      recorder_->on_steps_ended();
    }
    for (const std::string& fault : federation_.injector().disarm()) {
      outcome_.notes.push_back({{scenario_.file}, fmt::format("'{}' was never set off", fault)});
    }
    if (checker_ == nullptr || !collect_violations({})) {
      return;
    }
    ended =
        ended && testbed_.try_run(check_recovery(federation_, runner_, *checker_), phase_time_max);
    if (!collect_violations({})) {
      return;
    }
    if (!ended || !check_for_leaks(federation_, *checker_, phase_time_max)) {
      fail({.problems = {{"after the last step, the federation did not come to rest"}}});
    }
    if (collect_violations({})) {
      miss_expected_violations();
    }
  }

  /// Makes findings of the first violations that the scenario does not expect, and says whether the
  /// run may go on.
  bool collect_violations(const std::string& node) {
    if (checker_ == nullptr) {
      return outcome_.passed();
    }
    for (const Violation& violation : std::span(checker_->violations()).subspan(violations_seen_)) {
      const Place place = runner_.place_of(violation.tag);
      const std::string name = name_of(violation.invariant);
      if (violation.invariant == Invariant::bad_model) {
        outcome_.mistake = {place, violation.summary};
      } else if (!scenario_.violates.contains(name) &&
                 std::ranges::count(outcome_.findings, name, &RunFinding::invariant) == 0) {
        fail({place,
              name,
              violation.time,
              {{violation.summary, violation.evidence}},
              {},
              violation.tag},
             node);
      }
    }
    violations_seen_ = checker_->violations().size();
    return outcome_.passed();
  }

  void miss_expected_violations() {
    for (const std::string& name : scenario_.violates) {
      if (std::ranges::none_of(checker_->violations(), [&](const Violation& found) {
            return name_of(found.invariant) == name;
          })) {
        fail({.place = scenario_.violates_place,
              .problems = {{fmt::format("the run should break '{}', but it held", name)}}});
      }
    }
  }

  void fail(RunFinding finding, const std::string& node = {}) {
    if (finding.invariant.empty()) {
      finding.time = testbed_.world().now();
    }
    if (finding.place.file.empty()) {
      finding.place.file = scenario_.file;
    }
    finding.story = build_story(testbed_.trace().events(), finding.time, node);
    outcome_.findings.push_back(std::move(finding));
  }

  const Scenario& scenario_;
  Federation& federation_;
  Testbed& testbed_;
  Checker* checker_;
  Recorder* recorder_;
  Runner runner_;
  StepReplies* replies_ = nullptr;
  std::size_t violations_seen_ = 0;
  Outcome outcome_;
};

}  // namespace

Outcome run_on(Testbed& testbed, const Scenario& scenario, NodePlacement placement,
               const RunOptions& options) {
  const Instant begin = testbed.world().now();
  const auto created = Federation::create(testbed, scenario, std::move(placement));
  if (!created) {
    return {.mistake = created.error()};
  }
  Federation& federation = **created;
  std::optional<Audit> audit;
  if (!federation.is_live()) {
    audit.emplace(federation, scenario);
  }
  Checker* const checker = audit ? &audit->checker() : nullptr;
  const auto recorder = options.records ? std::make_unique<Recorder>(federation, checker) : nullptr;
  Outcome outcome = ScenarioRun(scenario, federation, checker, recorder.get()).run(options.replies);
  if (recorder) {
    outcome.recording = std::make_shared<Json>(std::move(*recorder).finish());
  }
  outcome.elapsed = testbed.world().now() - begin;
  outcome.digest = testbed.trace().digest();
  return outcome;
}

Outcome run_scenario(const Scenario& scenario, const RunOptions& options) {
  const std::uint64_t seed = options.seed.value_or(scenario.seed);
  Simulation simulation(seed, scenario.start_time.value_or(default_start_time));
  if (options.trace != nullptr) {
    simulation.trace().write_to(*options.trace);
  }
  Outcome outcome = run_on(simulation, scenario, {}, options);
  outcome.seed = seed;
  return outcome;
}

}  // namespace cuvee::sim
