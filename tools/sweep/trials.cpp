#include "tools/sweep/trials.h"

#include <fmt/core.h>
#include <sys/time.h>

#include <csignal>
#include <cstdio>
#include <cstring>

#include "broker/base/probe.h"
#include "sim/explore/shrink/shrinker.h"
#include "sim/format/writer.h"

namespace cuvee::sweep {
namespace {

/// Shrinking a hang costs run_time_max for each try that still hangs.
constexpr Duration shrink_time_max = 3min;

struct Trial {
  sim::Outcome outcome;
  std::optional<sim::Defect> defect;
};

Trial run_trial(const sim::Scenario& scenario, bool rerun, const TrialSettings& settings) {
  limit_processor_time(settings);
  Trial trial{settings.run(scenario)};
  trial.defect = sim::defect_of(trial.outcome);
  if (!trial.defect && rerun) {
    trial.defect = sim::check_repeatable(scenario, trial.outcome);
  }
  return trial;
}

std::optional<sim::Defect> run_in_child(const sim::Scenario& scenario, bool rerun,
                                        const TrialSettings& settings) {
  Child child([&](const Child::Send& send) {
    if (const auto defect = run_trial(scenario, rerun, settings).defect) {
      send({{"kind", defect->kind}, {"summary", defect->summary}});
    }
  });
  if (const std::optional<Json> message = child.receive_first()) {
    return sim::Defect{message->at("kind"), message->at("summary")};
  }
  return child.abnormal_exit() ? std::optional(defect_of_exit(*child.abnormal_exit(), settings))
                               : std::nullopt;
}

}  // namespace

void limit_processor_time(const TrialSettings& settings) {
  itimerval limit{};
  limit.it_value = {settings.run_time_max / 1s, settings.run_time_max % 1s / 1us};
  setitimer(ITIMER_PROF, &limit, nullptr);
}

void try_seeds(std::span<const std::uint64_t> seeds, const TrialSettings& settings,
               const Child::Send& send) {
  std::map<std::string, std::uint64_t> reported = Probe::counts();
  for (const std::uint64_t seed : seeds) {
    // The seed is scrambled, so that each shard gets its share of reruns.
    const bool rerun = Random::scramble(seed) % seeds_for_each_rerun == 0;
    const sim::GeneratedScenario generated = sim::generate_scenario(seed, settings.base);
    auto [outcome, defect] = run_trial(generated.scenario, rerun, settings);
    if (const std::optional<std::string>& misreading = generated.queries.misreading()) {
      defect = sim::Defect{"intent", *misreading};
    }
    Json message = {{"answers", outcome.counts.answers},
                    {"refusals", outcome.counts.refusals},
                    {"by_wire", outcome.counts.by_wire},
                    {"by_rows", outcome.counts.by_rows},
                    {"skipped", outcome.counts.skipped},
                    {"simulated_ms", to_milliseconds(outcome.elapsed)},
                    {"rerun", rerun},
                    {"probes", Json::object()}};
    for (const auto& [name, count] : Probe::counts()) {
      if (const std::uint64_t before = std::exchange(reported[name], count); count > before) {
        message["probes"][name] = count - before;
      }
    }
    if (defect) {
      message["kind"] = defect->kind;
      message["summary"] = defect->summary;
    }
    send(message);
  }
}

void shrink_seed(std::uint64_t seed, const sim::Defect& original, const TrialSettings& settings,
                 const Child::Send& send) {
  // A crash's message has been printed once, and every try at shrinking would repeat it.
  std::ignore = std::freopen("/dev/null", "w", stderr);
  const auto deadline = std::chrono::steady_clock::now() + shrink_time_max;
  const sim::GeneratedScenario failing = sim::generate_scenario(seed, settings.base);
  sim::shrink(failing, [&](const sim::Scenario& candidate) {
    if (std::chrono::steady_clock::now() > deadline) {
      return false;
    }
    const auto defect = run_in_child(candidate, original.kind == "determinism", settings);
    if (!defect || !sim::stands_for(*defect, original, failing.scenario)) {
      return false;
    }
    send({{"file", sim::write_scenario(candidate)},
          {"steps", candidate.steps.size()},
          {"summary", defect->summary}});
    return true;
  });
}

sim::Defect defect_of_exit(int abnormal_exit, const TrialSettings& settings) {
  if (abnormal_exit == SIGPROF) {
    return {"hang", fmt::format("the run took over {} of processor time",
                                cuvee::to_string(settings.run_time_max))};
  }
  return {"crash",
          fmt::format("the run ended its process: {}",
                      abnormal_exit > 0 ? strsignal(abnormal_exit) : "a failing exit status")};
}

}  // namespace cuvee::sweep
