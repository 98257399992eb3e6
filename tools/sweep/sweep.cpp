#include "tools/sweep/sweep.h"

#include <algorithm>
#include <deque>
#include <list>
#include <memory>
#include <set>

#include "broker/base/probe.h"
#include "sim/explore/generate.h"
#include "sim/format/writer.h"
#include "sim/scenario/suite.h"

namespace cuvee::sweep {
namespace {

/// Enough runs to pay for a fork and its cold heap.
constexpr std::uint64_t batch_size_max = 64;

class Sweep {
 public:
  explicit Sweep(const SweepSettings& settings) : settings_(settings), next_run_(settings.shard) {
    for (const auto& probe : Probe::counts()) {
      totals_.probes[probe.first] = 0;
    }
  }

  Totals run() && {
    const auto began = std::chrono::steady_clock::now();
    while (!settings_.should_stop(totals_)) {
      if (is_over()) {
        std::erase_if(workers_, [](const Worker& worker) { return !worker.failure; });
      }
      while (workers_.size() < settings_.jobs && start_worker()) {
      }
      if (workers_.empty()) {
        break;
      }
      hear_workers();
      totals_.wall = std::chrono::steady_clock::now() - began;
    }
    for (const Worker& worker : workers_) {
      if (worker.failure) {
        to_shrink_.push_back(*worker.failure);
      }
    }
    for (const std::size_t unfinished : to_shrink_) {
      settings_.on_failure(totals_.failures[unfinished], true);
    }
    return std::move(totals_);
  }

 private:
  /// Runs seeds, or shrinks a failure.
  struct Worker {
    /// The seeds not yet reported, of which the first is running.
    std::deque<std::uint64_t> seeds;
    std::optional<std::size_t> failure;
    std::unique_ptr<Child> child;
  };

  [[nodiscard]] bool is_over() const {
    return totals_.wall >= settings_.time || totals_.failures.size() >= settings_.failures_max;
  }

  bool start_worker() {
    if (!to_shrink_.empty()) {
      const SweepFailure& failure = totals_.failures[to_shrink_.front()];
      workers_.push_back({.failure = to_shrink_.front(),
                          .child = std::make_unique<Child>([&](const Child::Send& send) {
                            shrink_seed(failure.seed, failure.defect, settings_.trials, send);
                          })});
      to_shrink_.pop_front();
      return true;
    }
    const std::vector<std::uint64_t> seeds =
        is_over() ? std::vector<std::uint64_t>() : next_batch();
    if (!seeds.empty()) {
      workers_.push_back({.seeds = {seeds.begin(), seeds.end()},
                          .child = std::make_unique<Child>([&](const Child::Send& send) {
                            try_seeds(seeds, settings_.trials, send);
                          })});
    }
    return !seeds.empty();
  }

  std::vector<std::uint64_t> next_batch() {
    std::vector<std::uint64_t> seeds = std::exchange(left_over_, {});
    // Batches get smaller towards the end, so that the jobs finish together.
    const std::uint64_t left = (std::max(settings_.runs, next_run_) - next_run_) / settings_.shards;
    const std::uint64_t size =
        std::clamp<std::uint64_t>(left / (2 * settings_.jobs), 1, batch_size_max);
    for (; seeds.size() < size && next_run_ < settings_.runs; next_run_ += settings_.shards) {
      seeds.push_back(settings_.first_seed + next_run_);
    }
    return seeds;
  }

  void hear_workers() {
    std::vector<Child*> children(workers_.size());
    std::ranges::transform(workers_, children.begin(), [](auto& one) { return one.child.get(); });
    const std::vector<Child*> ready = Child::wait_for_any(children, 100ms);
    for (Worker& worker : workers_) {
      if (std::ranges::count(ready, worker.child.get()) == 0) {
        continue;
      }
      for (const Json& message : worker.child->receive()) {
        worker.failure ? take_shrunk(*worker.failure, message) : take_run(worker, message);
      }
      if (worker.child->has_ended()) {
        take_end(worker);
      }
    }
    std::erase_if(workers_, [](const Worker& worker) { return worker.child->has_ended(); });
  }

  void take_run(Worker& worker, const Json& run) {
    totals_.reruns += run["rerun"].get<bool>() ? 1 : 0;
    sim::add_counts(totals_.checks, {.answers = run["answers"],
                                     .refusals = run["refusals"],
                                     .by_wire = run["by_wire"],
                                     .by_rows = run["by_rows"],
                                     .skipped = run["skipped"]});
    totals_.simulated += std::chrono::milliseconds(run["simulated_ms"].get<std::int64_t>());
    for (const auto& [name, hits] : run["probes"].items()) {
      totals_.probes[name] += hits.get<std::uint64_t>();
    }
    end_run(worker, run.contains("kind") ? std::optional(sim::Defect{run["kind"], run["summary"]})
                                         : std::nullopt);
  }

  void take_end(Worker& worker) {
    if (worker.failure) {
      settings_.on_failure(totals_.failures[*worker.failure], true);
    } else if (!worker.seeds.empty()) {
      end_run(worker, defect_of_exit(worker.child->abnormal_exit().value_or(-1), settings_.trials));
      left_over_.insert(left_over_.end(), worker.seeds.begin(), worker.seeds.end());
    }
  }

  void end_run(Worker& worker, std::optional<sim::Defect> defect) {
    const std::uint64_t seed = worker.seeds.front();
    worker.seeds.pop_front();
    ++totals_.runs;
    if (!defect) {
      return;
    }
    ++totals_.failed_runs;
    const sim::Scenario scenario = sim::generate_scenario(seed, settings_.trials.base).scenario;
    if (totals_.failures.size() < settings_.failures_max &&
        signatures_.insert(sim::signature_of(*defect, scenario)).second) {
      to_shrink_.push_back(totals_.failures.size());
      totals_.failures.push_back({.seed = seed,
                                  .defect = std::move(*defect),
                                  .steps = scenario.steps.size(),
                                  .steps_at_first = scenario.steps.size(),
                                  .scenario = sim::write_scenario(scenario)});
      settings_.on_failure(totals_.failures.back(), false);
    }
  }

  void take_shrunk(std::size_t index, const Json& shrunk) {
    SweepFailure& failure = totals_.failures[index];
    failure.scenario = shrunk["file"];
    failure.steps = shrunk["steps"];
    failure.defect.summary = shrunk["summary"];
    settings_.on_failure(failure, false);
  }

  const SweepSettings& settings_;
  Totals totals_;
  std::uint64_t next_run_;
  std::vector<std::uint64_t> left_over_;  ///< The seeds of a batch whose process died.
  std::set<std::string> signatures_;      ///< The signatures of the failures found so far.
  std::deque<std::size_t> to_shrink_;
  std::list<Worker> workers_;
};

}  // namespace

Totals run_sweep(const SweepSettings& settings) { return Sweep(settings).run(); }

}  // namespace cuvee::sweep
