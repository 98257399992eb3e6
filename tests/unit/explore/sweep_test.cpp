#include "tools/sweep/sweep.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>

#include "sim/explore/generate.h"
#include "sim/federation/loading.h"
#include "sim/format/scenario_search.h"
#include "sim/format/writer.h"
#include "sim/scenario/suite.h"
#include "tests/support/property.h"
#include "tests/support/scratch_folder.h"
#include "tools/sweep/failure_files.h"
#include "tools/sweep/summary.h"

namespace cuvee::sweep {
namespace {

bool has_query_after_a_fault(const sim::Scenario& scenario) {
  const auto is_fault = [](auto& step) {
    return std::holds_alternative<sim::FaultStep>(step.action);
  };
  return std::any_of(
      std::ranges::find_if(scenario.steps, is_fault), scenario.steps.end(),
      [](const sim::Step& step) { return std::holds_alternative<sim::QueryStep>(step.action); });
}

/// Stands in for the simulator, with a bug that a query after a fault sets off.
SweepSettings sweep_with_bug(const std::function<void(sim::Outcome&)>& bug) {
  SweepSettings settings{.runs = 12, .jobs = 2};
  settings.should_stop = [](const Totals&) { return false; };
  settings.on_failure = [](const SweepFailure&, bool) {};
  settings.trials.run = [bug](const sim::Scenario& scenario) {
    sim::Outcome outcome;
    if (has_query_after_a_fault(scenario)) {
      bug(outcome);
    }
    return outcome;
  };
  return settings;
}

void break_deadline(sim::Outcome& outcome) {
  outcome.findings.push_back({.invariant = "deadline", .problems = {{"it took 5s"}}});
}

std::uint64_t runs_with_the_bug(std::uint64_t first, std::uint64_t end, std::uint64_t stride) {
  std::uint64_t count = 0;
  for (std::uint64_t seed = first; seed < end; seed += stride) {
    count += has_query_after_a_fault(sim::generate_scenario(seed).scenario) ? 1 : 0;
  }
  return count;
}

TEST(Sweep, ManyRunsThatFailAlikeGiveOneFailureShrunkToItsCause) {
  const Totals totals = run_sweep(sweep_with_bug(break_deadline));

  EXPECT_EQ(totals.runs, 12);
  EXPECT_EQ(totals.failed_runs, runs_with_the_bug(0, 12, 1));
  ASSERT_EQ(totals.failures.size(), 1);
  const sim::Scenario shrunk = *sim::read_scenario(totals.failures[0].scenario, "shrunk.yaml");
  EXPECT_TRUE(has_query_after_a_fault(shrunk));
  EXPECT_EQ(shrunk.steps.size(), 2);
  for (const sim::ClusterSpec& cluster : shrunk.clusters) {
    EXPECT_THAT(cluster.tables, testing::Each(testing::Field(&sim::TableSpec::segments, 1)));
  }
}

TEST(Sweep, ACrashIsReportedWithItsSeedAndTheSweepGoesOn) {
  const Totals totals = run_sweep(sweep_with_bug([](sim::Outcome&) { std::raise(SIGKILL); }));

  EXPECT_EQ(totals.runs, 12);
  EXPECT_EQ(totals.failed_runs, runs_with_the_bug(0, 12, 1));
  ASSERT_EQ(totals.failures.size(), 1);
  EXPECT_EQ(totals.failures[0].defect.kind, "crash");
  EXPECT_TRUE(has_query_after_a_fault(sim::generate_scenario(totals.failures[0].seed).scenario));
  EXPECT_EQ(totals.failures[0].steps, 2);
}

TEST(Sweep, AHangIsReportedAndAStopKeepsWhatWasFound) {
  SweepSettings settings = sweep_with_bug([](sim::Outcome&) {
    for (volatile bool forever = true; forever;) {
    }
  });
  settings.trials.run_time_max = 50ms;
  settings.should_stop = [](const Totals& totals) { return !totals.failures.empty(); };
  std::vector<std::string> finished;
  settings.on_failure = [&](const SweepFailure& failure, bool is_final) {
    if (is_final && sim::read_scenario(failure.scenario, "kept.yaml")) {
      finished.push_back(failure.defect.kind);
    }
  };

  EXPECT_LT(run_sweep(settings).runs, 12);
  EXPECT_THAT(finished, testing::ElementsAre("hang"));
}

TEST(Sweep, AShardTakesEveryNthRun) {
  SweepSettings settings = sweep_with_bug(break_deadline);
  settings.first_seed = 100;
  settings.runs = 11;
  settings.shard = 2;
  settings.shards = 3;
  const Totals totals = run_sweep(settings);

  EXPECT_EQ(totals.runs, 3);
  EXPECT_EQ(totals.failed_runs, runs_with_the_bug(102, 111, 3));
}

TEST(Sweep, ARunThatDoesNotRepeatIsADefect) {
  const sim::Scenario scenario = sim::generate_scenario(1).scenario;
  sim::Outcome first = sim::run_scenario(scenario);
  EXPECT_FALSE(sim::check_repeatable(scenario, first));
  ++first.digest;
  EXPECT_EQ(sim::check_repeatable(scenario, first).value_or(sim::Defect()).kind, "determinism");
}

TEST(Summary, ItSaysHowFarEachAnswerWasChecked) {
  Totals totals{.checks = {.answers = 14, .refusals = 2, .by_wire = 10, .by_rows = 8}};
  for (const sim::SkipReason reason :
       {sim::SkipReason::plan, sim::SkipReason::plan, sim::SkipReason::no_model,
        sim::SkipReason::search_exhausted}) {
    totals.checks.skip(reason);
  }
  EXPECT_THAT(
      show_totals(totals),
      testing::HasSubstr(
          "14 answers: 2 refusals with no rows, and 8 checked row by row, 66.6% of the rest\n"
          "Rows not checked: 1 no-model, 2 plan, 1 search-exhausted.\n"));
  EXPECT_THAT(to_json_line(totals),
              testing::HasSubstr(R"("skipped":{"no-model":1,"plan":2,"search-exhausted":1})"));
}

TEST(Summary, AFailureStaysTextAndItsPathOneWord) {
  const std::string text = show_failure({.defect = {"step", "\x1b[2J"}}, "my out/a.yaml", "cuvee");
  EXPECT_THAT(text, testing::HasSubstr("step: \\x1b[2J"));
  EXPECT_THAT(text, testing::HasSubstr("cuvee run 'my out/a.yaml'"));
}

TEST(FailureFiles, AFailureReplacesItsOwnFileAndNoOther) {
  ScratchFolder folder;
  folder.write("deadline-7.yaml", "edited by hand");
  FailureFiles files(folder.path());
  SweepFailure failure{.seed = 7, .defect = {"deadline", "two\nlines"}, .scenario = "large"};
  ASSERT_TRUE(files.save(failure));
  failure.scenario = "small";
  ASSERT_TRUE(files.save(failure));

  EXPECT_EQ(folder.read("deadline-7.yaml"), "edited by hand");
  EXPECT_EQ(folder.read("deadline-7-2.yaml"),
            "# deadline: two lines\n# Found by cuvee explore, on seed 7.\nsmall");
}

TEST(Writer, GeneratedScenariosReadBackAndRunAlike) {
  check_property(
      [](std::uint32_t seed) {
        const sim::Scenario scenario = sim::generate_scenario(seed).scenario;
        const auto defect = sim::check_repeatable(scenario, sim::run_scenario(scenario));
        RC_ASSERT(defect.value_or(sim::Defect()).summary.empty());
      },
      10);
}

TEST(Writer, ScenariosOnAUsersFederationReadBackAndRunAlike) {
  ScratchFolder folder;
  folder.write("s.json", R"({"schemaName": "s", "dimensionFieldSpecs": [
                              {"name": "k", "dataType": "STRING", "defaultNullValue": "${k}"}]})");
  const std::string file = folder.write("base.yaml", R"(
clusters:
  a:
    tables:
      t:
        schema:
          dimensionFieldSpecs: [{name: k, dataType: STRING, maxLength: 4}]
          metricFieldSpecs: [{name: v, dataType: LONG, defaultNullValue: 7}]
          dateTimeFieldSpecs: [{name: ts, dataType: TIMESTAMP, format: TIMESTAMP, granularity: "1:DAYS"}]
        rows: [["${x}", ~, 2024-01-01], ["null", 1, 2024-01-02]]
defaults: {options: {timeoutMs: 3000}}
steps:
  - {http: POST /schemas, file: s.json}
  - query: SELECT SUM(v) FROM t
)");
  const auto base = sim::read_scenario_file(file);
  ASSERT_TRUE(base) << to_string(base.error());
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const sim::Scenario scenario = sim::generate_scenario(seed, &*base).scenario;
    const auto defect = sim::check_repeatable(scenario, sim::run_scenario(scenario));
    EXPECT_EQ(defect.value_or(sim::Defect()).summary, "") << seed;
  }
}

TEST(Writer, ShippedScenariosStillPassOnceWrittenAndReadBack) {
  const auto files = sim::find_scenario_files({"scenarios/steps", "scenarios/federation"});
  for (const std::string& file : *files) {
    const std::string text = sim::write_scenario(*sim::read_scenario_file(file));
    const sim::Read<sim::Scenario> read = sim::read_scenario(text, file);
    ASSERT_TRUE(read) << to_string(read.error()) << "\n" << text;
    EXPECT_TRUE(sim::run_scenario(*read).passed()) << file << "\n" << text;
  }
}

}  // namespace
}  // namespace cuvee::sweep
