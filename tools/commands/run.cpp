#include "tools/commands/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "sim/format/scenario_search.h"
#include "sim/report/reports.h"
#include "sim/scenario/draft_file.h"
#include "sim/scenario/update.h"
#include "tools/commands/outputs.h"
#include "tools/commands/run_live.h"
#include "tools/commands/threads.h"

namespace cuvee::tools {
namespace {

int exit_status_of(const sim::FileResult& result) {
  if (result.outcome.mistake) {
    return exit_bad_use;
  }
  return result.outcome.passed() ? exit_passed : exit_failed;
}

/// Gives the exit status so far.
int update_files(const std::vector<std::string>& files, const RunArguments& arguments,
                 const Console& console) {
  int status = exit_passed;
  for (const std::string& file : files) {
    const Result<std::size_t> steps = sim::update_scenario_file(
        file, arguments.seed, arguments.live ? run_live : sim::run_scenario);
    if (!steps) {
      status = console.refuse(steps.error().message);
    } else if (*steps > 0) {
      console.out << fmt::format("updated {} ({} step{})\n", sim::visible(file), *steps,
                                 *steps == 1 ? "" : "s");
    }
  }
  return status;
}

}  // namespace

int run_command(const RunArguments& arguments, const Console& console) {
  const auto files = sim::find_scenario_files(arguments.paths);
  if (!files) {
    return console.refuse(files.error().message);
  }
  if (const Status checked =
          check_outputs({arguments.trace, arguments.junit, arguments.report}, *files);
      !checked) {
    return console.refuse(checked.error().message);
  }
  const Result<std::unique_ptr<DraftFile>> trace_file =
      arguments.trace.empty() ? nullptr : DraftFile::open(arguments.trace);
  if (!trace_file) {
    return console.refuse(trace_file.error().message);
  }
  std::ostream* const trace = *trace_file ? &(*trace_file)->stream() : nullptr;

  const sim::TextStyle style{console.colour,
                             console.program + (arguments.live ? " run --live" : " run")};
  sim::SuiteOptions options{.first_seed = arguments.seed, .seeds = arguments.seeds};
  if (trace == nullptr) {
    options.on_each_thread = std::bind_front(
        run_on_threads, arguments.live ? live_runs_at_once : std::thread::hardware_concurrency());
  }
  options.run = [&](const sim::Scenario& scenario, std::uint64_t seed) {
    if (trace != nullptr && (files->size() > 1 || arguments.seeds > 1)) {
      *trace << dump_json({{"event", "run.begin"}, {"file", scenario.file}, {"seed", seed}})
             << '\n';
    }
    const sim::RunOptions run{.seed = seed, .trace = trace, .records = !arguments.report.empty()};
    return arguments.live ? run_live(scenario, run) : sim::run_scenario(scenario, run);
  };
  int status = arguments.update ? update_files(*files, arguments, console) : exit_passed;
  options.on_file = [&](const sim::FileResult& result) {
    console.out << sim::show_file(result, style) << std::flush;
    status = std::max(status, exit_status_of(result));
  };
  const std::vector<sim::FileResult> results = sim::run_suite(*files, options);
  console.out << sim::show_totals(results, style);

  const auto heed = [&](const Status& written) {
    status = written ? status : console.refuse(written.error().message);
  };
  if (trace != nullptr) {
    heed((*trace_file)->publish());
  }
  if (!arguments.junit.empty()) {
    heed(write_whole_file(arguments.junit, sim::to_junit(results, style)));
  }
  if (!arguments.report.empty()) {
    heed(write_whole_file(arguments.report, sim::to_run_page(results, style)));
  }
  return status;
}

}  // namespace cuvee::tools
