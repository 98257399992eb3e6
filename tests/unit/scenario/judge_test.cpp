#include "sim/scenario/judge.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/federation/sql_words.h"
#include "sim/scenario/row_diff.h"

namespace cuvee::sim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

bool cell_matches(const Json& expected, const std::string& type, std::string_view actual) {
  const AnswerTable table{{"c"}, {type}, *parse_json(fmt::format("[[{}]]", actual))};
  return !diff_rows(Json::array({Json::array({expected})}), table, false);
}

TEST(RowDiff, CellsCompareByTheirColumnsType) {
  EXPECT_TRUE(cell_matches("30", "DOUBLE", "30.0"));
  EXPECT_TRUE(cell_matches("007", "INT", "7"));
  EXPECT_FALSE(cell_matches("007", "STRING", R"("7")"));
  EXPECT_FALSE(cell_matches(nullptr, "STRING", R"("null")"));
  EXPECT_FALSE(cell_matches("9007199254740993", "LONG", "9007199254740992"));
  EXPECT_TRUE(cell_matches("1.50", "BIG_DECIMAL", R"("1.5")"));
  EXPECT_TRUE(cell_matches("2024-01-02", "TIMESTAMP", R"("2024-01-02 00:00:00.0")"));
  EXPECT_TRUE(cell_matches("31/01/2024", "TIMESTAMP", R"("2024-01-31 00:00:00.0")"));
  EXPECT_TRUE(cell_matches("Yes", "BOOLEAN", "true"));
  EXPECT_FALSE(cell_matches("no", "BOOLEAN", "true"));
  EXPECT_TRUE(cell_matches("-Infinity", "DOUBLE", R"("-Infinity")"));
  EXPECT_TRUE(cell_matches(Json::array({"1", "2"}), "INT_ARRAY", "[1,2]"));
  EXPECT_FALSE(cell_matches(Json::array({"1"}), "INT_ARRAY", "[1,2]"));
}

TEST(RowDiff, RoundingIsForgivenButAWrongDigitIsNot) {
  EXPECT_TRUE(cell_matches("0.3", "DOUBLE", "0.30000000000000004"));
  EXPECT_TRUE(cell_matches("0.3", "DOUBLE", "0.30000000447034836"));
  EXPECT_TRUE(cell_matches("33.3333", "DOUBLE", "33.333333333333336"));
  EXPECT_FALSE(cell_matches("33.3", "DOUBLE", "33.333333333333336"));
  EXPECT_FALSE(cell_matches("10000000001", "DOUBLE", "1.0E10"));
  EXPECT_FALSE(cell_matches("1234567.25", "DOUBLE", "1234567.26"));
  EXPECT_FALSE(cell_matches("nan", "DOUBLE", "1.0"));
}

TEST(RowDiff, RepeatsCountAndOrderCountsOnlyWhenAsked) {
  const AnswerTable table{{"s"}, {"STRING"}, *parse_json(R"([["a"],["b, c"],["a"]])")};
  const Json reordered = *parse_json(R"([["a"],["a"],["b, c"]])");
  EXPECT_FALSE(diff_rows(reordered, table, false));
  EXPECT_THAT(diff_rows(reordered, table, true)->summary, HasSubstr("another order"));
  EXPECT_THAT(diff_rows(*parse_json(R"([["a"],["d"]])"), table, false)->details,
              ElementsAre("  # s", "  [a]", "- [d]", R"(+ ["b, c"])", "+ [a]"));
}

TEST(RowDiff, ALongAnswerIsFoldedRoundItsDifference) {
  AnswerTable table{{"n"}, {"INT"}};
  for (int number = 0; number < 100; ++number) {
    table.rows.push_back({number});
  }
  Json expected = table.rows;
  expected[1][0] = -1;
  EXPECT_THAT(diff_rows(expected, table, true)->details,
              ElementsAre("  # n", "  [0]", "- [-1]", "+ [1]", "  [2]", "  [3]", "  [4]",
                          "  # ... 95 more"));
}

TEST(RowDiff, RowsThatAreSpelledOtherwisePairInAnyOrderAndNumber) {
  AnswerTable table{{"n"}, {"INT"}};
  Json expected = Json::array();
  for (int number = 0; number < 300; ++number) {
    table.rows.push_back({number});
    expected.push_back({fmt::format("{:04}", 299 - number)});
  }
  EXPECT_FALSE(diff_rows(expected, table, false));
  expected[150][0] = "-1";
  const UnpairedRows unpaired = find_unpaired_rows(expected, table);
  EXPECT_THAT(unpaired.expected, ElementsAre(150));
  EXPECT_THAT(unpaired.actual, ElementsAre(149));
}

TEST(SqlWords, OnlyAnOuterOrderByMakesOrderCount) {
  EXPECT_TRUE(has_outer_order_by("SET a=1; select a from t order\nby a"));
  EXPECT_FALSE(has_outer_order_by("SELECT RANK() OVER (ORDER BY a) FROM t"));
  EXPECT_FALSE(has_outer_order_by("SELECT 'ORDER BY', \"order\" by FROM t -- ORDER BY a"));
}

TEST(Judge, AnAnswerMustHaveExactlyTheErrorsExpected) {
  const HttpResult flagged =
      json_response(200, R"({"exceptions":[{"errorCode":510,"message":"gone"}]})");
  EXPECT_THAT(judge_answer("", flagged, {.errors = {510}, .texts = {"gone"}}), IsEmpty());
  EXPECT_THAT(judge_answer("", flagged, {.any_errors = true}), IsEmpty());
  EXPECT_EQ(judge_answer("", flagged, {}).at(0).summary,
            "expected no errors, but got errors [510]");
  EXPECT_EQ(judge_answer("", flagged, {.errors = {305, 510}}).size(), 1);
  EXPECT_EQ(judge_answer("", flagged, {.errors = {510}, .texts = {"here"}}).size(), 1);
  EXPECT_EQ(judge_answer("", flagged, {.rows = Json::array(), .errors = {510}}).at(0).summary,
            "expected rows, but got no result table");
}

TEST(Judge, NoAnswerPassesOnlyWhereTheStepAllowsIt) {
  const HttpResult silence = Error{Failure::timed_out, "no reply"};
  const HttpResult garbled = json_response(200, "{");
  for (const HttpResult& reply : {silence, garbled}) {
    EXPECT_EQ(judge_answer("", reply, {}).size(), 1);
    EXPECT_THAT(judge_answer("", reply, {.any_errors = true}), IsEmpty());
    EXPECT_EQ(
        judge_answer("", reply, {.rows = Json::array(), .any_errors = true, .any_status = true})
            .size(),
        1);
  }
  EXPECT_THAT(judge_answer("", silence, {.status = no_reply_status}), IsEmpty());
  EXPECT_EQ(judge_answer("", garbled, {.status = no_reply_status}).size(), 1);
}

TEST(Judge, JsonMatchesByTheKeysGivenAndByWholeLists) {
  const HttpResult reply = json_response(200, R"({"a":{"b":1.0,"c":2},"list":[{"x":1,"y":2},3]})");
  const auto problems = [&reply](std::string_view json) {
    return judge_reply(reply, {.json = *parse_json(json)});
  };
  EXPECT_THAT(problems(R"({"a":{"b":1},"list":[{"x":1},3]})"), IsEmpty());
  EXPECT_THAT(problems(R"({"a":{"c":"2"}})").at(0).details,
              ElementsAre(R"(- a.c: "2")", "+ a.c: 2"));
  EXPECT_EQ(problems(R"({"list":[{"x":1}]})").size(), 1);
  EXPECT_EQ(problems(R"({"z":null})").size(), 1);
}

}  // namespace
}  // namespace cuvee::sim
