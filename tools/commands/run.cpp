#include "tools/commands/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <thread>

#include "sim/report/junit.h"
#include "tools/commands/run_live.h"

namespace cuvee::tools {
namespace {

/// It is opened before anything runs, so that a bad path costs no time. With no path it stays shut.
Status open_output(std::ofstream& output, const std::string& path,
                   const std::vector<std::string>& inputs) {
  if (path.empty()) {
    return {};
  }
  const auto is_input = [&path](const std::string& input) {
    std::error_code missing;
    return std::filesystem::equivalent(path, input, missing);
  };
  if (path.ends_with(".yaml") || path.ends_with(".yml") || std::ranges::any_of(inputs, is_input)) {
    return invalid(fmt::format("'{}' looks like a scenario, and will not be written over", path));
  }
  output.open(path, std::ios::binary);
  return output ? Status() : invalid(fmt::format("cannot write '{}'", path));
}

void run_on_threads(unsigned threads, const std::function<void()>& work) {
  std::vector<std::jthread> helpers;
  for (unsigned count = 1; count < threads; ++count) {
    helpers.emplace_back(work);
  }
  work();
}

int exit_status_of(const sim::FileResult& result) {
  if (result.outcome.mistake) {
    return exit_bad_use;
  }
  return result.outcome.passed() ? exit_passed : exit_failed;
}

}  // namespace

int run_command(const RunArguments& arguments, const Console& console) {
  const auto files = sim::find_scenario_files(arguments.paths);
  if (!files) {
    return console.refuse(files.error().message);
  }
  std::ofstream trace;
  std::ofstream junit;
  const std::pair<std::ofstream&, const std::string&> outputs[] = {{trace, arguments.trace},
                                                                   {junit, arguments.junit}};
  for (const auto& [output, path] : outputs) {
    if (const Status opened = open_output(output, path, *files); !opened) {
      return console.refuse(opened.error().message);
    }
  }

  const sim::TextStyle style{console.colour,
                             console.program + (arguments.live ? " run --live" : " run")};
  sim::SuiteOptions options{.first_seed = arguments.seed, .seeds = arguments.seeds};
  if (!trace.is_open()) {
    options.on_each_thread = std::bind_front(
        run_on_threads, arguments.live ? live_runs_at_once : std::thread::hardware_concurrency());
  }
  options.run = [&](const sim::Scenario& scenario, std::uint64_t seed) {
    if (trace.is_open() && (files->size() > 1 || arguments.seeds > 1)) {
      trace << dump_json({{"event", "run.begin"}, {"file", scenario.file}, {"seed", seed}}) << '\n';
    }
    const sim::RunOptions run{seed, trace.is_open() ? &trace : nullptr};
    return arguments.live ? run_live(scenario, run) : sim::run_scenario(scenario, run);
  };
  int status = exit_passed;
  options.on_file = [&](const sim::FileResult& result) {
    console.out << sim::show_file(result, style) << std::flush;
    status = std::max(status, exit_status_of(result));
  };
  const std::vector<sim::FileResult> results = sim::run_suite(*files, options);
  console.out << sim::show_totals(results, style);

  if (junit.is_open()) {
    junit << sim::to_junit(results, style);
  }
  for (const auto& [output, path] : outputs) {
    if (output.is_open() && !output.flush()) {
      status = console.refuse(fmt::format("could not write all of '{}'", path));
    }
  }
  return status;
}

}  // namespace cuvee::tools
