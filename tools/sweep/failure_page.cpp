#include "tools/sweep/failure_page.h"

#include <fmt/core.h>

#include "sim/federation/loading.h"
#include "sim/report/reports.h"

namespace cuvee::sweep {

std::string make_failure_page(const std::string& file, const sim::Defect& defect,
                              const TrialSettings& settings, const std::string& command) {
  const sim::Mistake found{
      {file}, fmt::format("cuvee explore found this {}: {}", defect.kind, defect.summary)};
  const auto page_of = [&](sim::Outcome outcome) {
    if (outcome.passed()) {
      outcome.mistake = found;
    }
    const sim::FileResult result{.file = file, .runs = 1, .outcome = std::move(outcome)};
    return sim::to_run_page({&result, 1}, {.command = command});
  };
  if (defect.kind != "hang" && defect.kind != "crash") {
    Child child([&](const Child::Send& send) {
      limit_processor_time(settings);
      if (const sim::Read<sim::Scenario> scenario = sim::read_scenario_file(file)) {
        send(page_of(run_scenario(*scenario, {.records = true})));
      }
    });
    if (const std::optional<Json> page = child.receive_first()) {
      return *page;
    }
  }
  return page_of({});
}

}  // namespace cuvee::sweep
