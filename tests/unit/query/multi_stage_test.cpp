#include <fmt/format.h>
#include <gmock/gmock.h>

#include "rig.h"

namespace cuvee {
namespace {

/// For queries that name no table.
std::string multi_stage_rows(std::string_view sql, const StopFlag& stop = never_stop) {
  const QueryResult<Statement> statement = parse_statement(sql);
  if (!statement) {
    return describe_error(statement.error());
  }
  const QueryResult<Plan> plan = Plan::make_multi_stage(*statement, [](const ast::Source&) {
    return QueryResult<TableFacts>(named_error(ErrorCode::table_does_not_exist));
  });
  const QueryResult<Answer> answer = plan ? run_plan(*plan, {}, stop) : plan.error();
  return answer ? rows_as_json(answer->rows) : describe_error(answer.error());
}

TEST(MultiStage, IntegersAreExactOrTheQueryFails) {
  EXPECT_EQ(multi_stage_rows("SELECT x / 2, x % 2, x / 0 FROM (VALUES (9007199254740995)) t(x)"),
            "[[4503599627370497,1,null]]");
  EXPECT_THAT(multi_stage_rows("SELECT x + 1 FROM (VALUES (2147483647)) t(x)"),
              testing::StartsWith("200 "));
}

TEST(MultiStage, ACorrelatedAggregateMayTestForNullsWithoutNullHandling) {
  EXPECT_EQ(multi_stage_rows("SELECT (SELECT COUNT(COALESCE(y, 1)) FROM (VALUES (1), (2)) b(y) "
                             "WHERE y < x) FROM (VALUES (1), (3)) a(x) ORDER BY x"),
            "[[0],[2]]");
}

TEST(MultiStage, ARaisedFlagStopsJoinsWindowsAndSetOperations) {
  const StopFlag raised = true;
  for (const std::string_view sql :
       {"SELECT * FROM (VALUES (1)) a(x) JOIN (VALUES (1)) b(y) ON x = y",
        "SELECT SUM(x) OVER () FROM (VALUES (1)) a(x)", "VALUES (1) INTERSECT VALUES (1)"}) {
    EXPECT_THAT(multi_stage_rows(sql), testing::StartsWith("[[1")) << sql;
    EXPECT_THAT(multi_stage_rows(sql, raised), testing::StartsWith("503 ")) << sql;
  }
}

TEST(MultiStage, AShortQueryThatStandsForAHugePlanIsRefused) {
  std::string sql = "WITH w0 AS (SELECT 1 AS x)";
  for (int level = 1; level <= 40; ++level) {
    sql += fmt::format(", w{} AS (SELECT a.x FROM w{} a, w{} b)", level, level - 1, level - 1);
  }
  EXPECT_THAT(multi_stage_rows(sql + " SELECT * FROM w40"), testing::HasSubstr("passes the limit"));
}

TEST(MultiStage, TheLongestChainOfStepsFitsTheStack) {
  std::string sql = "WITH w0 AS (SELECT 0 AS x)";
  for (int level = 1; level <= 190; ++level) {
    sql += fmt::format(", w{} AS (SELECT MAX(x) + 1 AS x FROM w{} LIMIT 1)", level, level - 1);
  }
  EXPECT_EQ(multi_stage_rows(sql + " SELECT * FROM w190"), "[[190]]");
}

}  // namespace
}  // namespace cuvee
