#include "sim/scenario/suite.h"

#include <algorithm>
#include <mutex>

#include "broker/base/containers.h"
#include "sim/federation/loading.h"

namespace cuvee::sim {
namespace {

/// Hands out runs to threads, and gathers their outcomes by file.
class Suite {
 public:
  Suite(const std::vector<std::string>& files, const SuiteOptions& options) : options_(options) {
    for (const std::string& file : files) {
      Entry& entry = entries_.emplace_back();
      entry.result.file = file;
      if (Read<Scenario> scenario = read_scenario_file(file)) {
        entry.scenario = std::move(*scenario);
        entry.result.step_count = entry.scenario.steps.size();
        entry.runs_wanted = entry.scenario.steps.empty() ? 1 : options.seeds;
      } else {
        entry.result.outcome.mistake = scenario.error();
      }
    }
  }

  void work() {
    std::unique_lock lock(mutex_);
    for (Entry& entry : entries_) {
      while (entry.runs_begun < entry.runs_wanted) {
        const std::uint64_t seed =
            options_.first_seed.value_or(entry.scenario.seed) + entry.runs_begun++;
        lock.unlock();
        Outcome outcome = options_.run(entry.scenario, seed);
        lock.lock();
        add(entry.result, std::move(outcome));
        report_finished();
      }
    }
    report_finished();
  }

  std::vector<FileResult> take_results() {
    return transformed(entries_, [](Entry& entry) { return std::move(entry.result); });
  }

 private:
  struct Entry {
    Scenario scenario;
    std::uint64_t runs_wanted = 0;
    std::uint64_t runs_begun = 0;
    FileResult result;
  };

  static void add(FileResult& result, Outcome outcome) {
    result.elapsed += outcome.elapsed;
    add_counts(result.counts, outcome.counts);
    if (!outcome.passed()) {
      result.failed_seeds.insert(std::ranges::upper_bound(result.failed_seeds, outcome.seed),
                                 outcome.seed);
    }
    const auto rank = [](const Outcome& one) { return std::pair(one.passed(), one.seed); };
    if (result.runs++ == 0 || rank(outcome) < rank(result.outcome)) {
      result.outcome = std::move(outcome);
    }
  }

  void report_finished() {
    for (; reported_ < entries_.size() &&
           entries_[reported_].result.runs == entries_[reported_].runs_wanted;
         ++reported_) {
      entries_[reported_].scenario = {};
      if (options_.on_file) {
        options_.on_file(entries_[reported_].result);
      }
    }
  }

  const SuiteOptions& options_;
  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::size_t reported_ = 0;
};

}  // namespace

std::vector<FileResult> run_suite(const std::vector<std::string>& files,
                                  const SuiteOptions& options) {
  Suite suite(files, options);
  options.on_each_thread([&suite] { suite.work(); });
  return suite.take_results();
}

void add_counts(CheckCounts& sum, const CheckCounts& more) {
  sum.answers += more.answers;
  sum.by_wire += more.by_wire;
  sum.by_rows += more.by_rows;
  sum.refusals += more.refusals;
  std::ranges::transform(sum.skipped, more.skipped, sum.skipped.begin(), std::plus());
}

}  // namespace cuvee::sim
