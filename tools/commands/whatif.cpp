#include "tools/commands/whatif.h"

#include <fmt/core.h>

#include <thread>

#include "sim/faults/words.h"
#include "sim/federation/loading.h"
#include "sim/report/terminal.h"
#include "sim/scenario/draft_file.h"
#include "sim/whatif/table.h"
#include "tools/commands/outputs.h"
#include "tools/commands/text_table.h"
#include "tools/commands/threads.h"

namespace cuvee::tools {
namespace {

std::string show_whatif_cell(const sim::WhatIfRow::Cell& cell) {
  const Duration took = cell.took < 1s ? std::chrono::round<std::chrono::milliseconds>(cell.took)
                                       : (cell.took + 50ms) / 100ms * 100ms;
  return fmt::format("{}{}{}, {}",
                     cell.kind == sim::AnswerKind::silent ? "SILENTLY SHORT" : name_of(cell.kind),
                     cell.codes.empty() ? "" : " ", cell.codes, to_string(took));
}

std::string show_whatif_part(const sim::WhatIfPart& part, const std::string& late) {
  TextRows rows;
  const sim::Study::Case* last = nullptr;
  for (const sim::WhatIfRow& row : part.rows) {
    const bool is_new = std::exchange(last, row.studied) != row.studied;
    rows.push_back({is_new ? to_string(row.studied->outage.fault) : "", row.query_text});
    for (const sim::WhatIfRow::Cell& cell : row.cells) {
      rows.back().push_back(show_whatif_cell(cell));
    }
  }
  return fmt::format("\n{} ({}). {}\n\n{}", part.title, part.outage_count, part.meaning,
                     text_table({"failure", "query", "cuvee, at once", "cuvee, after " + late,
                                 "Pinot, at once", "Pinot, after " + late},
                                std::move(rows)));
}

std::string show_study(const sim::Study& study) {
  const sim::Experiment& experiment = study.experiment;
  std::string text =
      fmt::format("{}: {}\n\n", sim::visible(experiment.scenario.file), summary_of(study));
  for (std::size_t index = 0; index < experiment.queries.size(); ++index) {
    const sim::QueryStep& query = experiment.queries[index];
    text += fmt::format("{:3}. {} ({})\n", index + 1, sim::visible(query.sql),
                        sim::visible(how_asked(experiment.scenario, query)));
  }
  for (const std::string& warning : study.warnings) {
    text += fmt::format("\nWarning: {}\n", sim::visible(warning));
  }
  for (const sim::WhatIfPart& part : lay_out(study)) {
    text += part.rows.empty() ? fmt::format("\n{}: none.\n", part.title)
                              : show_whatif_part(part, sim::write_duration(experiment.late));
  }
  return text;
}

}  // namespace

int whatif_command(const WhatIfArguments& arguments, const Console& console) {
  if (const Status checked = check_outputs({arguments.report}, {arguments.file}); !checked) {
    return console.refuse(checked.error().message);
  }
  sim::Read<sim::Scenario> scenario = sim::read_scenario_file(arguments.file);
  const sim::Read<sim::Study> study =
      scenario ? study_outages(std::move(*scenario),
                               std::bind_front(run_on_threads, std::thread::hardware_concurrency()))
               : scenario.error();
  if (!study) {
    console.errors << sim::show_mistake(study.error(), {console.colour});
    return exit_bad_use;
  }
  console.out << show_study(*study);
  const Status written = arguments.report.empty()
                             ? Status()
                             : write_whole_file(arguments.report, to_whatif_page(*study));
  return written ? exit_passed : console.refuse(written.error().message);
}

}  // namespace cuvee::tools
