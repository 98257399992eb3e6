#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/scenario/run.h"

namespace cuvee::sim {

/// How one file fared, over all its seeds.
struct FileResult {
  std::string file;
  /// A file with no steps is only a federation, which is started once.
  std::size_t step_count = 0;
  std::uint64_t runs = 0;
  std::vector<std::uint64_t> failed_seeds;  ///< The seeds are in ascending order.
  /// The outcome of the lowest seed that failed, or else of the first seed. A file that cannot be
  /// read has its mistake here.
  Outcome outcome;
  // These two are sums over all the runs.
  Duration elapsed{0};
  CheckCounts counts;
};

/// Calls `work` on any number of threads, and returns when every call has.
using OnEachThread = std::function<void(const std::function<void()>& work)>;

struct SuiteOptions {
  std::optional<std::uint64_t> first_seed;  ///< When absent, each file's own.
  std::uint64_t seeds = 1;
  OnEachThread on_each_thread = [](auto& work) { work(); };
  /// Performs one run, on any of the threads.
  std::function<Outcome(const Scenario&, std::uint64_t seed)> run;
  /// Called for each file once it is done, in the files' order, one call at a time.
  std::function<void(const FileResult&)> on_file;
};

/// Reads all the files, and then runs those that have no mistake. The results do not depend on the
/// number of threads.
[[nodiscard]] std::vector<FileResult> run_suite(const std::vector<std::string>& files,
                                                const SuiteOptions& options);

void add_counts(CheckCounts& sum, const CheckCounts& more);

}  // namespace cuvee::sim
