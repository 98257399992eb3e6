#include "sim/report/reports.h"

#include "broker/base/containers.h"
#include "sim/format/credentials.h"
#include "sim/report/page.h"
#include "sim/scenario/recorder.h"

namespace cuvee::sim {
namespace {

constexpr const char* run_style =
#include "embedded/run.css.inc"
    ;
constexpr const char* run_script =
#include "embedded/account.js.inc"
#include "embedded/axis.js.inc"
#include "embedded/details.js.inc"
#include "embedded/lists.js.inc"
#include "embedded/sequence.js.inc"
#include "embedded/timeline.js.inc"
#include "embedded/timeline_card.js.inc"
// run.js uses the other scripts, so it comes last.
#include "embedded/run.js.inc"
    ;

/// Masks the details of problems, which can quote a reply's body.
void hide_credentials_in_problems(Json& problems) {
  for (Json& problem : problems) {
    for (Json& line : problem["details"]) {
      line = without_credentials(line);
    }
  }
}

Json page_data_of_finding(const RunFinding& finding) {
  Json story = Json::array();
  for (const StoryLine& line : finding.story.lines) {
    story.push_back({{"time", milliseconds_at(line.time)},
                     {"node", line.node},
                     {"text", line.node == "http" ? masked_request(line.text) : line.text},
                     {"count", line.count}});
  }
  Json problems = to_json(finding.problems);
  hide_credentials_in_problems(problems);
  return {{"title", title_of(finding)}, {"line", finding.place.line},
          {"tag", finding.tag},         {"time", milliseconds_at(finding.time)},
          {"story", std::move(story)},  {"problems", std::move(problems)}};
}

Json page_data_of_recording(Json run) {
  for (Json& query : run["queries"]) {
    query["options"] = masked_settings(query["options"]);
    hide_credentials_in_problems(query["problems"]);
  }
  for (Json& event : run["events"]) {
    if (event[2] == event_name(EventKind::step_http)) {
      event[3] = masked_request(event[3].get<std::string>());
    }
  }
  return run;
}

Json page_data_of_run(const FileResult& result, const TextStyle& style) {
  const Outcome& outcome = result.outcome;
  Json run = outcome.recording ? page_data_of_recording(*outcome.recording) : Json::object();
  run.update(
      {{"file", result.file},
       {"seed", std::to_string(outcome.seed)},
       {"runs", result.runs},
       {"failed_runs", result.failed_seeds.size()},
       {"passed", outcome.passed()},
       {"command", command_to_repeat(result.file, outcome, style)},
       {"mistake", outcome.mistake ? to_string(*outcome.mistake) : ""},
       {"findings", transformed(outcome.findings, page_data_of_finding)},
       {"notes", transformed(outcome.notes, [](const Mistake& note) { return to_string(note); })}});
  return run;
}

}  // namespace

std::string to_run_page(std::span<const FileResult> results, const TextStyle& style) {
  const auto data_of = [&](const FileResult& result) { return page_data_of_run(result, style); };
  return make_page(run_style, run_script, {{"runs", transformed(results, data_of)}});
}

}  // namespace cuvee::sim
