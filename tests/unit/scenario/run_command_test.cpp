#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "broker/base/json.h"
#include "tests/support/command_test.h"

namespace cuvee::tools {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class RunCommand : public CommandTest {
 protected:
  /// The text begins on line 2.
  std::string scenario(const std::string& name, std::string_view text) {
    return folder.write(
        name, fmt::format("include: {}\n{}",
                          std::filesystem::absolute("scenarios/two-coasts.yaml").string(), text));
  }
};

TEST_F(RunCommand, ReportsHoldNoCredentials) {
  const std::string failing = scenario("header.yaml", R"(steps:
  - query: SELECT 1
    headers: {"Authorization": Basic c2VzYW1l}
    rows: [[2]])");
  EXPECT_EQ(cuvee({"run", failing, "--junit", folder.path("junit.xml")}), 1);
  EXPECT_THAT(output + folder.read("junit.xml"),
              AllOf(HasSubstr("Authorization"), Not(HasSubstr("c2VzYW1l"))));

  EXPECT_EQ(cuvee({"run", scenario("config.yaml", "confg: {a.admin.password: sesame}")}), 2);
  EXPECT_THAT(output, AllOf(HasSubstr("password"), Not(HasSubstr("sesame"))));
}

TEST_F(RunCommand, ReportsHoldNoCredentialThatStandsOnAnotherLine) {
  for (const std::string headers : {
           "\n      Authorization:\n        Basic sesame",
           "\n      Authorization: >-\n        Basic\n        sesame",
           "\n      Authorization: Basic\n        sesame",
           "\n      X-Api-Key:  # ours\n        # since May\n        sesame",
           " {\n      \"Authorization\":\n      \"Basic \\\"\n      sesame\"}",
           "\n      Other: &ours sesame\n      Cookie: *ours",
       }) {
    const std::string steps = "steps:\n  - query: SELECT 1\n    headers:" + headers;
    EXPECT_EQ(cuvee({"run", scenario("header.yaml", steps + "\n    rows: [[2]]")}), 1) << output;
    EXPECT_THAT(output, AllOf(HasSubstr("rows: [[2]]"), Not(HasSubstr("sesame"))));
  }
  EXPECT_EQ(cuvee({"run", scenario("bad.yaml", "config:\n  a.password: open\n    sesame: x")}), 2);
  EXPECT_THAT(output, AllOf(HasSubstr("not valid YAML"), Not(HasSubstr("sesame"))));
}

TEST_F(RunCommand, UpWithAnEmptyCommandDoesNotServe) {
  EXPECT_EQ(cuvee({"up", "--"}), 2);
  EXPECT_THAT(output, HasSubstr("a command must follow"));
}

TEST_F(RunCommand, EveryShippedScenarioPassesOnSeveralSeeds) {
  EXPECT_EQ(cuvee({"run", "scenarios", "--seeds", "3"}), 0) << output;
  EXPECT_THAT(output, HasSubstr("scenarios/two-coasts.yaml (a federation only)"));
  EXPECT_THAT(output, HasSubstr("checked against the wire"));
}

TEST_F(RunCommand, AWrongExpectationExits1WithItsPlaceADiffAndItsStory) {
  const std::string file = scenario("wrong.yaml", R"(steps:
  - fault: crash west/server2
  - query: SELECT region, revenue FROM sales ORDER BY revenue
    rows: [[NY, 10], [MA, 20], [CA, 300], [WA, 4000]]
  - wait: 1s
)");
  EXPECT_EQ(cuvee({"run", file, "--seed", "7"}), 1);
  EXPECT_THAT(output, AllOf(HasSubstr(file + ":4: "), HasSubstr("5 |     rows: [[NY, 10],"),
                            HasSubstr("      [CA, 300]\n    - [WA, 4000]\n"),
                            HasSubstr("expected no errors, but got errors [425, 427]"),
                            HasSubstr("  crash west/server2\n"),
                            HasSubstr("cuvee run " + file + " --seed 7\n")));
  EXPECT_THAT(output, AllOf(Not(HasSubstr("wait: 1s")), Not(HasSubstr("\x1b"))));
  colour = true;
  cuvee({"run", file});
  EXPECT_THAT(output, HasSubstr("\x1b[31m- [WA, 4000]\x1b[0m"));
}

TEST_F(RunCommand, EachKindOfExpectationCanFail) {
  const std::pair<const char*, const char*> cases[] = {
      {"{query: SELECT region FROM sales, columns: [area]}", "the columns differ"},
      {"{query: SELECT region FROM sales, types: [INT]}", "the types differ"},
      {"{query: SELECT region FROM sales, rows: none}", "expected no result table"},
      {"{query: SELECT region FROM sales, response: {totalDocs: 5}}", "+ totalDocs: 4"},
      {"{query: SELECT region FROM sales, faster_than: 1ms}", "should be faster than 1ms"},
      {"{query: SELECT region FROM sales, slower_than: 1s}", "should be slower than 1s"},
      {"{query: SELECT region FROM sales, rows: [], within: 1s}", "did not hold within 1s"},
      {"{query: SELECT x FROM sales, as: a}, {await: a}", "got errors [710]"},
      {"{http: GET /schemas/none}", "expected HTTP 200, but got HTTP 404"},
      {"{http: GET /tables, text: refunds}", "does not say \"refunds\""},
      {"{log: all is lost}", "east/broker1 has not logged that"},
      {"{fault: isolate east/server1}, {load: east/sales_east, rows: [[VT, 1]]}",
       "after 1m, east/server1 has not loaded sales_east_1"},
  };
  for (const auto& [steps, problem] : cases) {
    EXPECT_EQ(cuvee({"run", scenario("wrong.yaml", fmt::format("steps: [{}]", steps))}), 1)
        << steps;
    EXPECT_THAT(output, HasSubstr(problem));
  }
}

TEST_F(RunCommand, ABrokenInvariantFailsTheRunUnlessItIsExpected) {
  const std::string steps =
      "steps: [{query: SELECT COUNT(*) FROM sales, model: SELECT COUNT(*) + 1 FROM sales}]";
  EXPECT_EQ(cuvee({"run", scenario("a.yaml", steps)}), 1);
  EXPECT_THAT(output, HasSubstr("a.yaml:2: the invariant 'complete-or-flagged' is broken"));
  EXPECT_EQ(cuvee({"run", scenario("b.yaml", "violates: [complete-or-flagged]\n" + steps)}), 0);
  EXPECT_EQ(cuvee({"run", scenario("c.yaml", "violates: [no-leak]\nsteps: [{wait: 1s}]")}), 1);
  EXPECT_THAT(output, HasSubstr("should break 'no-leak', but it held"));
}

TEST_F(RunCommand, ATableTooWideForSqliteIsServedAndChecked) {
  Json table = {{"rows", {Json::array()}}};
  for (int index = 10'000; index < 12'500; ++index) {
    table["columns"]["c" + std::to_string(index)] = "INT";
    table["rows"][0].push_back(index);
  }
  const std::string sql = "SELECT c10000, c12499 FROM t";
  const Json step = {{"query", sql}, {"model", sql}, {"rows", {{10'000, 12'499}}}};
  const Json file = {{"clusters", {{"east", {{"tables", {{"t", table}}}}}}}, {"steps", {step}}};
  EXPECT_EQ(cuvee({"run", folder.write("wide.json", dump_json(file))}), 0) << output;
  EXPECT_THAT(output, HasSubstr("2 also row by row"));
}

TEST_F(RunCommand, AMalformedFileExits2WithLineAndColumn) {
  const std::pair<const char*, const char*> cases[] = {
      {"steps:\n  - wait: [1s", "bad.yaml:3:"},
      {"steps:\n  - fault: crash wets",
       "bad.yaml:3:18: unknown node or group 'wets'; did you mean 'west'?\n"
       "    3 |   - fault: crash wets\n"
       "      |                  ^\n"},
      {"config:\n  pinot.broker.timeoutMs: soon", "bad.yaml:3:3: "},
      {"config:\n  pinot.zk.server: elsewhere:1", "bad.yaml:3:3: 'pinot.zk.server' cannot be set"},
      {"config:\n  pinot.server.instance.id: Server_x", "bad.yaml:3:3: 'pinot.server.instance.id'"},
      {"config:\n  cuvee.broker.retrys: 0", "bad.yaml:3:3: unknown key 'cuvee.broker.retrys'"},
      {"logical_tables:\n  refunds: [sales_east]", "bad.yaml:3:3: in west: "},
      {"steps:\n  - {query: SELECT COUNT(*) FROM sales, model: SELEKT}",
       "bad.yaml:3:48: SQLite refuses the model: near \"SELEKT\": syntax error"},
      {"steps:\n  - {query: SELECT COUNT(*) FROM sales, model: SELECT x FROM sales}",
       "bad.yaml:3:5: "},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_EQ(cuvee({"run", scenario("bad.yaml", text)}), 2) << text;
    EXPECT_THAT(output, HasSubstr(message));
  }
}

TEST_F(RunCommand, ALinkedFolderIsSearchedUnlessItLeadsBack) {
  const std::filesystem::path root = folder.path();
  create_directory(root / "suite");
  create_directory(root / "shared");
  std::filesystem::rename(scenario("a.yaml", ""), root / "shared/a.yaml");
  create_directory_symlink("../shared", root / "suite/more");
  create_directory_symlink("../suite", root / "shared/back");
  create_directory_symlink("..", root / "suite/back-up");
  EXPECT_EQ(cuvee({"run", root / "suite"}), 0) << output;
  EXPECT_THAT(output, HasSubstr("suite/more/a.yaml"));
  EXPECT_THAT(output, testing::Not(HasSubstr("back")));
}

TEST_F(RunCommand, ABadCallExits2AndWritesOverNoScenario) {
  EXPECT_EQ(cuvee({"run", folder.path()}), 2);
  EXPECT_THAT(output, HasSubstr("no scenario files"));
  const std::string file = scenario("a.yaml", "");
  const std::string before = folder.read("a.yaml");
  const std::string rows = folder.write("rows.jsonl", "[7]");
  const std::string loading =
      folder.write("b.json", R"({"$schema": "cuvee.schema.json", "clusters": {"a": {"tables": {"t":
          {"columns": {"n": "INT"}, "file": "rows.jsonl"}}}}})");
  const std::string output_file = folder.path("out");
  const std::vector<std::string> calls[] = {
      {},
      {"run", loading, "--trace", rows},
      {"run", file, "--trace", output_file, "--junit", output_file},
      {"run", file, "--trace", output_file, "--junit", folder.path("./out")},
      {"run", file, "--report", loading},
      {"walk"},
      {"run"},
      {"run", folder.path("none.yaml")},
      {"run", file, "--seeds", "0"},
      {"run", file, "--seed", "-1"},
      {"run", file, "--seed", "18446744073709551616"},
      {"run", file, "--junit", folder.path("no/report.xml")},
      {"run", file, "--trace", file}};
  for (const std::vector<std::string>& call : calls) {
    EXPECT_EQ(cuvee(call), 2) << output;
  }
  EXPECT_EQ(folder.read("a.yaml"), before);
  EXPECT_EQ(folder.read("rows.jsonl"), "[7]");
  EXPECT_EQ(cuvee({"run", loading}), 0) << output;
  EXPECT_EQ(cuvee({"help", "run"}), 0);
  EXPECT_THAT(output, HasSubstr("Usage: cuvee run"));
}

TEST_F(RunCommand, NoScenarioOfAFolderIsPassedOverForHowItWasSaved) {
  const std::string failing = R"({"clusters": {"a": {}}, "steps": [{"log": "never said"}]})";
  std::string wide = "\xFF\xFE";
  for (const char letter : failing) {
    wide += {letter, '\0'};
  }
  folder.write("wide.json", wide);
  folder.write("long.json", failing + std::string(2 << 20, ' '));
  folder.write("LOUD.YAML", failing);
  folder.write("cut-short.json", failing.substr(0, failing.size() - 1));
  folder.write("rows.json", "{\"include\": 1}\n{\"include\": 2}");
  EXPECT_EQ(cuvee({"run", folder.path(), "--junit", folder.path("report.xml")}), 2);
  EXPECT_THAT(folder.read("report.xml"), HasSubstr(R"(tests="4" failures="3" errors="1")"));
}

TEST_F(RunCommand, OutputThatAFullDiskCutsShortIsAnError) {
  std::ofstream full("/dev/full");
  std::ostringstream errors;
  EXPECT_EQ(run_command_line({"cuvee", "run", scenario("a.yaml", "")}, {full, errors}), 2);
  EXPECT_THAT(errors.str(), HasSubstr("could not be written in full"));
}

TEST_F(RunCommand, ASweepNamesTheFailedSeedsAndShowsTheLowest) {
  const std::string file = scenario("a.yaml", "steps: [{log: never said}]");
  EXPECT_EQ(cuvee({"run", file, "--seed", "010", "--seeds", "3"}), 1);
  EXPECT_THAT(output, AllOf(HasSubstr("(3 of 3 seeds: 10, 11, 12)"), HasSubstr("--seed 10\n")));
}

TEST_F(RunCommand, OnlyOurOwnBrokerSaysThatItAvoidsAFailingServer) {
  for (const std::string broker : {"cuvee", "pinot"}) {
    const std::string file = folder.write(broker + ".yaml", "broker: " + broker + R"(
clusters: {main: {tables: {t: {columns: {id: INT}, rows: [[1]]}}}}
steps: [{fault: fail main/servers 211}, {query: SELECT id FROM t, errors: [211]}, {log: Avoiding}]
)");
    EXPECT_EQ(cuvee({"run", file}), broker == "cuvee" ? 0 : 1) << output;
  }
}

TEST_F(RunCommand, OneSeedGivesOneTraceAndAnotherSeedAnother) {
  const auto trace_of = [this](const char* seed) {
    EXPECT_EQ(cuvee({"run", "scenarios/faults/crash.yaml", "--seed", seed, "--trace",
                     folder.path("trace")}),
              0);
    return folder.read("trace");
  };
  const std::string trace = trace_of("1");
  EXPECT_TRUE(trace == trace_of("1"));
  EXPECT_FALSE(trace == trace_of("2"));
  std::istringstream lines(trace);
  for (std::string line; std::getline(lines, line);) {
    ASSERT_TRUE(parse_json(line)->contains("event")) << line;
  }
}

TEST_F(RunCommand, JUnitCountsEachFileAndKeepsMarkupAsText) {
  scenario("in/good.yaml", "steps: [{wait: 1s}]");
  scenario("in/<a&\"b>.yaml", R"(steps: [{http: GET /health, text: "]]></failure>\x01"}])");
  scenario("in/bad.yaml", "\xff: 1");
  folder.write("in/schema.json", R"({"schemaName": "t"})");
  EXPECT_EQ(cuvee({"run", folder.path("in"), "--junit", folder.path("report.xml")}), 2);
  EXPECT_THAT(
      folder.read("report.xml"),
      AllOf(HasSubstr(R"(tests="3" failures="1" errors="1")"),
            HasSubstr(R"(name="&lt;a&amp;&quot;b&gt;.yaml")"), HasSubstr("]]&gt;&lt;/failure&gt;"),
            Not(HasSubstr("]]>")), Not(HasSubstr("\x01")), Not(HasSubstr("\xff"))));
}

}  // namespace
}  // namespace cuvee::tools
