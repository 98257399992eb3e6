#include "sim/whatif/table.h"

#include "broker/base/containers.h"
#include "sim/faults/words.h"
#include "sim/report/page.h"
#include "sim/scenario/recorder.h"

namespace cuvee::sim {
namespace {

constexpr const char* whatif_style =
#include "embedded/whatif.css.inc"
    ;
constexpr const char* whatif_script =
#include "embedded/whatif.js.inc"
    ;

Json page_data_of_row(const WhatIfRow& row) {
  Json page_data = {{"fault", to_string(row.studied->outage.fault)},
                    {"meaning", row.studied->outage.meaning},
                    {"queries", row.queries},
                    {"query_text", row.query_text}};
  for (const WhatIfRow::Cell& cell : row.cells) {
    page_data["cells"].push_back({{"kind", name_of(cell.kind)},
                                  {"codes", cell.codes},
                                  {"took", milliseconds_at(Instant(cell.took))}});
  }
  for (const std::size_t number : row.queries) {
    Json& answers = page_data["answers"].emplace_back();
    for (const QueryOutcome& outcome : row.studied->outcomes[number - 1]) {
      answers.emplace_back(outcome.page_data)
          .update(
              {{"kind", name_of(outcome.kind)}, {"took", milliseconds_at(Instant(outcome.took))}});
    }
  }
  return page_data;
}

}  // namespace

std::string to_whatif_page(const Study& study) {
  const Scenario& scenario = study.experiment.scenario;
  Json data = {{"file", scenario.file},
               {"summary", summary_of(study)},
               {"late", write_duration(study.experiment.late)},
               {"has_setup", !scenario.steps.empty()},
               {"warnings", study.warnings}};
  for (const QueryStep& query : study.experiment.queries) {
    data["queries"].push_back({{"sql", query.sql},
                               {"at", node_asked(scenario, query)},
                               {"how_asked", how_asked(scenario, query)},
                               {"database", query.database},
                               {"options", masked_settings(query.options)}});
  }
  for (const WhatIfPart& part : lay_out(study)) {
    data["parts"].push_back({{"kind", name_of(part.kind)},
                             {"title", part.title},
                             {"meaning", part.meaning},
                             {"loss_count", part.outage_count},
                             {"rows", transformed(part.rows, page_data_of_row)}});
  }
  return make_page(whatif_style, whatif_script, data);
}

}  // namespace cuvee::sim
