#include "tools/sweep/summary.h"

#include <fmt/core.h>

#include "sim/report/terminal.h"
#include "tools/sweep/failure_files.h"

namespace cuvee::sweep {
namespace {

double in_seconds(std::chrono::duration<double> duration) { return duration.count(); }

std::vector<std::string> probes_not_reached(const Totals& totals) {
  std::vector<std::string> names;
  for (const auto& [name, hits] : totals.probes) {
    if (hits == 0) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace

std::string show_progress(const Totals& totals) {
  const double wall = std::max(in_seconds(totals.wall), 0.001);
  return fmt::format("{} runs in {:.1f}s, {:.0f} a second, {:.1f} simulated hours, {} failed",
                     totals.runs, wall, static_cast<double>(totals.runs) / wall,
                     in_seconds(totals.simulated) / 3600, totals.failed_runs);
}

std::string show_failure(const SweepFailure& failure, const std::string& path,
                         const std::string& program) {
  std::string text = fmt::format("FAIL {}: {}\n     seed {}, shrunk from {} steps to {}\n",
                                 failure.defect.kind, sim::visible(failure.defect.summary),
                                 failure.seed, failure.steps_at_first, failure.steps);
  return path.empty() ? text
                      : text + fmt::format("     report: {}\n     {} run {}\n", page_beside(path),
                                           program, sim::shell_word(path));
}

std::string show_totals(const Totals& totals) {
  std::string text = show_progress(totals);
  if (!totals.failures.empty()) {
    text += fmt::format(" ({} distinct)", totals.failures.size());
  }
  const sim::CheckCounts& checks = totals.checks;
  const std::uint64_t with_rows = checks.answers - checks.refusals;
  // The share is rounded down, so that 100% means all.
  const std::uint64_t per_mille = with_rows == 0 ? 1000 : checks.by_rows * 1000 / with_rows;
  text += fmt::format(
      "\n{} answers: {} refusals with no rows, and {} checked row by row, {}.{}% of the rest\n{}"
      "{} runs repeated to check determinism\n",
      checks.answers, checks.refusals, checks.by_rows, per_mille / 10, per_mille % 10,
      checks.describe_skipped(), totals.reruns);
  const std::vector<std::string> missed = probes_not_reached(totals);
  text += fmt::format("{} of {} probes reached{}\n", totals.probes.size() - missed.size(),
                      totals.probes.size(), missed.empty() ? "" : "; never reached:");
  for (const std::string& name : missed) {
    text += fmt::format("  {}\n", name);
  }
  return text;
}

std::string to_json_line(const Totals& totals) {
  return dump_json({{"runs", totals.runs},
                    {"failures", totals.failures.size()},
                    {"failed_runs", totals.failed_runs},
                    {"queries", totals.checks.answers},
                    {"checked_by_rows", totals.checks.by_rows},
                    {"refusals", totals.checks.refusals},
                    {"skipped", totals.checks.skipped_by_name()},
                    {"simulated_seconds", in_seconds(totals.simulated)},
                    {"wall_seconds", in_seconds(totals.wall)},
                    {"probes", totals.probes}}) +
         "\n";
}

}  // namespace cuvee::sweep
