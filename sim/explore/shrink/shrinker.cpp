#include "sim/explore/shrink/shrinker.h"

#include <set>

#include "broker/base/random.h"
#include "sim/explore/shrink/reductions.h"
#include "sim/federation/loading.h"
#include "sim/format/writer.h"

namespace cuvee::sim {
namespace {

constexpr std::size_t shrink_runs_max = 3000;
/// Removing a step shifts the timing of the rest, so a race may need another seed to show again.
constexpr std::uint64_t other_seeds_max = 3;
constexpr std::size_t steps_worth_other_seeds = 6;

class Shrinker {
 public:
  Shrinker(GeneratedScenario failing, const std::function<bool(const Scenario&)>& still_fails)
      : best_(std::move(failing.scenario)),
        queries_(std::move(failing.queries)),
        still_fails_(still_fails) {}

  Scenario run() && {
    const Pass passes[] = {fewer_steps,
                           simpler_steps,
                           simpler_requests,
                           smaller_federation,
                           [this](const Scenario& best) { return simpler_sql(best, queries_); },
                           fewer_rows};
    bool improved = true;
    while (improved) {
      improved = false;
      for (const Pass& pass : passes) {
        improved |= apply(pass, 0);
      }
      if (!improved && best_.steps.size() > steps_worth_other_seeds) {
        improved = apply(fewer_steps, other_seeds_max);
      }
    }
    return std::move(best_);
  }

 private:
  using Pass = std::function<std::vector<Reduction>(const Scenario&)>;

  bool apply(const Pass& pass, std::uint64_t other_seeds) {
    bool improved = false;
    std::vector<Reduction> reductions = pass(best_);
    for (std::size_t index = 0; index < reductions.size() && runs_ < shrink_runs_max;) {
      Scenario candidate = best_;
      reductions[index](candidate);
      bool accepted = accept(candidate);
      for (std::uint64_t tries = 0; !accepted && tries < other_seeds; ++tries) {
        ++candidate.seed;
        accepted = accept(candidate);
      }
      if (accepted) {
        improved = true;
        reductions = pass(best_);
      } else {
        ++index;
      }
    }
    return improved;
  }

  bool accept(const Scenario& candidate) {
    const std::string text = write_scenario(candidate);
    if (!tried_.insert(stable_hash(text)).second) {
      return false;
    }
    Read<Scenario> read = read_scenario(text, best_.file);
    if (!read) {
      return false;
    }
    ++runs_;
    if (!still_fails_(*read)) {
      return false;
    }
    best_ = std::move(*read);
    return true;
  }

  Scenario best_;
  QueryBook queries_;
  const std::function<bool(const Scenario&)>& still_fails_;
  std::set<std::uint64_t> tried_;
  std::size_t runs_ = 0;
};

}  // namespace

Scenario shrink(GeneratedScenario failing,
                const std::function<bool(const Scenario&)>& still_fails) {
  return Shrinker(std::move(failing), still_fails).run();
}

}  // namespace cuvee::sim
