#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "broker/base/json.h"
#include "tests/support/command_test.h"

namespace cuvee::tools {
namespace {

class UpdateCommand : public CommandTest {
 protected:
  /// Updating `before` gives `after`, which a second update leaves alone.
  void expect_update(const std::string& before, const std::string& after, int status = 0) {
    folder.write("base.yaml",
                 "clusters: {east: {tables: {t: {columns: {k: STRING, n: INT}, "
                 "rows: [[a, 1], [b, 2], [c, 3]]}}}}");
    const std::string path = folder.write("s.yaml", before);
    for (int round = 0; round < 2; ++round) {
      EXPECT_EQ(cuvee({"run", "--update", path}), status) << output;
      EXPECT_EQ(folder.read("s.yaml"), after);
      EXPECT_EQ(output.starts_with("updated "), round == 0 && before != after) << output;
    }
  }

  void expect_steps(const std::string& before, const std::string& after, int status = 0) {
    const std::string head = "include: base.yaml  # rosé\nsteps:";
    expect_update(head + before, head + after, status);
  }
};

TEST_F(UpdateCommand, FillsInWhatIsMissingWithAnyLineEnd) {
  const std::string before = R"(include: base.yaml
steps:
  # Totals.
  - query: |
      SELECT SUM(n)

      FROM t

  # A mistake.
  - query: SELECT x FROM t  # no such column
  - {query: "SELECT 'é}', k FROM t WHERE n = 1"}
  - http: GET /tables/nothing)";
  const std::string after = R"(include: base.yaml
steps:
  # Totals.
  - query: |
      SELECT SUM(n)

      FROM t
    rows: [[6]]

  # A mistake.
  - query: SELECT x FROM t  # no such column
    errors: [710]
  - {query: "SELECT 'é}', k FROM t WHERE n = 1", rows: [["é}", a]]}
  - http: GET /tables/nothing
    status: 404)";
  for (const char* end : {"\n", "\r\n", "\r"}) {
    expect_update("\xEF\xBB\xBF" + absl::StrReplaceAll(before, {{"\n", end}}),
                  "\xEF\xBB\xBF" + absl::StrReplaceAll(after, {{"\n", end}}));
  }
}

TEST_F(UpdateCommand, RefreshesOnlyWhatDiffersAndKeepsEveryComment) {
  expect_steps(R"(
- query: SELECT k, n FROM t
  rows:
    - ["c", 3.0]  # held
    # between
    - [a, 9]  # stale
  columns: [k, m]
  types: [STRING, INT]
  errors: [510]
- query: SELECT n FROM t ORDER BY n LIMIT 1
  rows:
  - [3]
  - [2]  # goes
  - [1]
  response:
    numDocsScanned: 77  # stale
    partialResult: false
- query: SELECT MAX(n) FROM t
  rows: [[1],  # it's inside
         [2]]  # after
- query: SELECT x FROM t
  rows: [[1]]
)",
               R"(
- query: SELECT k, n FROM t
  rows:
    - ["c", 3.0]  # held
    # between
    - [a, 1]  # stale
    - [b, 2]
  columns: [k, n]
  types: [STRING, INT]
- query: SELECT n FROM t ORDER BY n LIMIT 1
  rows:
  - [1]
  # goes
  response:
    numDocsScanned: 3  # stale
    partialResult: false
- query: SELECT MAX(n) FROM t
  # it's inside
  rows: [[3]]  # after
- query: SELECT x FROM t
  rows: none
  errors: [710]
)");
}

TEST_F(UpdateCommand, ALongAnswerGetsALineARowAndItsTextStaysText) {
  const std::string query =
      "\n  - query: SELECT k, '$${a}', '- x', 'null', 'one, two, three#' FROM t ORDER BY k\n";
  const std::string cells = R"(, "$${a}", "- x", "null", "one, two, three#"])";
  expect_steps(query, query + "    rows:\n      - [a" + cells + "\n      - [b" + cells +
                          "\n      - [c" + cells + "\n");
}

TEST_F(UpdateCommand, ANamedStepIsUpdatedWhereItsKeyStands) {
  expect_steps(R"(
  - {query: SELECT MIN(n) FROM t, as: low, rows: [[0]]}
  - {query: SELECT MAX(n) FROM t, as: high}
  - await: high
  - {await: low, response: {requestId: "${low.id}"}}
)",
               R"(
  - {query: SELECT MIN(n) FROM t, as: low, rows: [[1]]}
  - {query: SELECT MAX(n) FROM t, as: high}
  - await: high
    rows: [[3]]
  - {await: low, response: {requestId: "${low.id}"}}
)");
}

TEST_F(UpdateCommand, QuotesAndBracketsInPlainTextOpenNothing) {
  const std::string query = "\n- query: SELECT k FROM t WHERE n = 1\n";
  const std::string rest = "  faster_than: 9s\n# it's kept\n- {query: SELECT k - 'a' FROM u";
  for (const char* rows : {" [[Hits - '80s]]", " [[a 'b, c\n    d]]", " [[!!str a - \", null]]"}) {
    expect_steps(query + "  rows:" + rows + "\n" + rest + "}\n",
                 query + "  rows: [[a]]\n" + rest + ", errors: [190]}\n");
  }
  for (const char* cell : {"Smith, 'Bo", "disk 3 - \"", "a[b", "a{", "a]"}) {
    expect_steps(query + "  rows:\n  - - " + cell + "\n" + rest + "}\n",
                 query + "  rows:\n  - [a]\n" + rest + ", errors: [190]}\n");
  }
}

TEST_F(UpdateCommand, AStepInBracketsMayHoldAnAnchorOrAnAlias) {
  expect_steps("\n- {query: &q \"SELECT '}' FROM t LIMIT 1\"}\n- {query: *q}",
               "\n- {query: &q \"SELECT '}' FROM t LIMIT 1\", rows: [[\"}\"]]}\n- {query: *q, "
               "rows: [[\"}\"]]}");
  const std::string anchored = "\n- query: SELECT k FROM t\n  rows: [&r [q], [y]]";
  expect_steps(anchored, anchored, 1);
}

TEST_F(UpdateCommand, EachCommentOfAValueThatGoesStaysOnce) {
  const std::string query = "query: SELECT k FROM t WHERE n = 1";
  expect_steps("\n- " + query + "\n  columns:\n    # names\n    - p\n    - null_count",
               "\n- " + query + "\n  # names\n  columns: [k]");
  expect_steps("\n- {" + query + ", columns: [p,\n    q], rows: [[z], # note\n    [y]]}",
               "\n    # note\n- {" + query + ", columns: [k], rows: [[a]]}");
}

TEST_F(UpdateCommand, ANullIsReplacedWhereverItStands) {
  const std::string query = "\n- query: SELECT k FROM t WHERE n = 1\n  ";
  expect_steps(query + "response: {numDocsScanned:\n    null}",
               query + "response: {numDocsScanned: 1}");
  expect_steps(query + "rows:\n  - - z\n    - null\n", query + "rows:\n  - [a]\n");
}

TEST_F(UpdateCommand, AFailureThatHasGoneGivesWayToRows) {
  const std::string query = "\n- query: SELECT k FROM t WHERE n = 1\n  ";
  expect_steps(query + "errors: [150]\n", query + "rows: [[a]]\n");
}

TEST_F(UpdateCommand, JsonStaysJson) {
  expect_update("{\"include\": \"base.yaml\", \"steps\": [{\n  \"query\": \"SELECT 'a'\"\n}]}",
                "{\"include\": \"base.yaml\", \"steps\": [{\n  \"query\": \"SELECT 'a'\",\n"
                "  \"rows\": [[\"a\"]]\n}]}");
}

TEST_F(UpdateCommand, WhatAnAnchorSharesIsLeftToFail) {
  const std::string steps = R"(
  - {query: SELECT 1, rows: &one [[1]]}
  - {query: SELECT 2, rows: *one}
)";
  expect_steps(steps, steps, 1);
}

TEST_F(UpdateCommand, AnAnswerThatBreaksAnInvariantIsNotWritten) {
  const std::string steps = "\n  - {query: SELECT SUM(n) FROM t, model: SELECT 7 FROM t LIMIT 1}";
  expect_steps(steps, steps, 1);
  EXPECT_THAT(output, testing::HasSubstr("complete-or-flagged"));
}

TEST_F(UpdateCommand, TheStarterPassesAndWritesOverNothing) {
  const std::string path = folder.path("first.yaml");
  EXPECT_EQ(cuvee({"init", path}), 0) << output;
  EXPECT_EQ(cuvee({"run", "--seeds", "5", folder.path()}), 0) << output;
  EXPECT_THAT(output, testing::HasSubstr("1 file passed"));
  EXPECT_TRUE(parse_json(folder.read("cuvee.schema.json")));

  folder.write("first.yaml", "mine");
  EXPECT_EQ(cuvee({"init", path}), 2);
  EXPECT_EQ(folder.read("first.yaml"), "mine");
}

}  // namespace
}  // namespace cuvee::tools
