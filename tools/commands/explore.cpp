#include "tools/commands/explore.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "sim/faults/words.h"
#include "sim/federation/loading.h"
#include "sim/format/reader.h"
#include "sim/format/writer.h"
#include "sim/report/terminal.h"
#include "sim/scenario/draft_file.h"
#include "tools/sweep/failure_files.h"
#include "tools/sweep/failure_page.h"
#include "tools/sweep/summary.h"

namespace cuvee::tools {
namespace {

constexpr std::uint64_t explore_runs_by_default = 1000;
constexpr int exit_interrupted = 130;

volatile std::sig_atomic_t is_sweep_interrupted = 0;

Status read_shard(const std::string& text, sweep::SweepSettings& settings) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const auto count = sim::parse_int(text.substr(std::min(slash + 1, text.size())), 1, 1'000'000);
  const auto index = sim::parse_int(text.substr(0, slash), 0, count ? *count : 0);
  if (!count || !index) {
    return invalid(fmt::format("--shard takes I/N, with I from 0 to N, and not '{}'", text));
  }
  // Shard N is shard 0, so that counting from 0 and from 1 both cover the sweep.
  settings.shards = *count;
  settings.shard = *index % *count;
  return {};
}

Result<sweep::SweepSettings> read_sweep_settings(const ExploreArguments& arguments) {
  sweep::SweepSettings settings{
      .first_seed = arguments.seed,
      .runs =
          arguments.runs.value_or(arguments.time.empty() ? explore_runs_by_default : UINT64_MAX),
      .failures_max = arguments.failures,
      .jobs = arguments.jobs.value_or(std::max(1U, std::thread::hardware_concurrency()))};
  if (!arguments.time.empty()) {
    const Result<Duration> time = sim::parse_duration(arguments.time);
    if (!time) {
      return invalid("--time: " + time.error().message);
    }
    settings.time = *time;
  }
  CUVEE_TRY(read_shard(arguments.shard, settings));
  return settings;
}

/// Shows a sweep's progress. On a terminal the line is rewritten in place, and elsewhere a new one
/// is printed now and then.
class ProgressLine {
 public:
  explicit ProgressLine(std::ostream& errors) : errors_(errors) {}
  ~ProgressLine() { clear(); }

  void show(const sweep::Totals& totals) {
    if (totals.wall - shown_at_ >= (is_terminal_ ? 200ms : 10s)) {
      shown_at_ = totals.wall;
      clear();
      errors_ << sweep::show_progress(totals) << (is_terminal_ ? "" : "\n") << std::flush;
    }
  }
  void clear() { errors_ << (is_terminal_ ? "\r\x1b[K" : "") << std::flush; }

 private:
  std::ostream& errors_;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  Duration shown_at_{0};
};

}  // namespace

int explore_command(const ExploreArguments& arguments, const Console& console) {
  Result<sweep::SweepSettings> settings = read_sweep_settings(arguments);
  if (!settings) {
    return console.refuse(settings.error().message);
  }
  std::optional<sim::Scenario> base;
  if (!arguments.file.empty()) {
    sim::Read<sim::Scenario> read = sim::read_scenario_file(arguments.file);
    if (const sim::Read<> fake = read ? sim::check_can_simulate(*read) : sim::Read<>(); !fake) {
      read = fake.error();
    }
    if (!read) {
      console.errors << sim::show_mistake(read.error(), {console.colour});
      return exit_bad_use;
    }
    // Reading respells some cells, such as a JSON object's numbers, and does so again for a saved
    // failure. Runs take the rows as such a file gives them, so that it fails as its run did.
    sim::Read<sim::Scenario> as_saved = sim::read_scenario(sim::write_scenario(*read), read->file);
    for (std::size_t index = 0; as_saved && index < read->clusters.size(); ++index) {
      read->clusters[index].tables = std::move(as_saved->clusters[index].tables);
    }
    settings->trials.base = &base.emplace(std::move(*read));
  }

  // With --json, standard output holds that one object and nothing else.
  std::ostream& report = arguments.json ? console.errors : console.out;
  sweep::FailureFiles files(arguments.out);
  ProgressLine progress(console.errors);
  std::optional<Error> not_saved;
  settings->on_failure = [&](const sweep::SweepFailure& failure, bool is_final) {
    const Result<std::string> path = files.save(failure);
    if (!path) {
      not_saved = path.error();
    }
    if (is_final && path) {
      const Status written =
          write_whole_file(sweep::page_beside(*path),
                           sweep::make_failure_page(*path, failure.defect, settings->trials,
                                                    console.program + " run"));
      not_saved = written ? not_saved : written.error();
    }
    if (is_final) {
      progress.clear();
      report << sweep::show_failure(failure, path ? *path : "", console.program) << std::flush;
    }
  };
  settings->should_stop = [&](const sweep::Totals& totals) {
    progress.show(totals);
    return is_sweep_interrupted != 0 || not_saved.has_value();
  };
  for (const int signal : {SIGINT, SIGTERM}) {
    std::signal(signal, [](int) { is_sweep_interrupted = 1; });
  }

  const sweep::Totals totals = sweep::run_sweep(*settings);
  progress.clear();
  console.out << (arguments.json ? sweep::to_json_line(totals) : sweep::show_totals(totals));
  if (not_saved) {
    return console.refuse(not_saved->message);
  }
  if (totals.failed_runs > 0) {
    return exit_failed;
  }
  return is_sweep_interrupted != 0 ? exit_interrupted : exit_passed;
}

}  // namespace cuvee::tools
