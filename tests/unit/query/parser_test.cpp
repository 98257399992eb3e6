#include "broker/sql/parser.h"

#include <gmock/gmock.h>

#include "rig.h"

namespace cuvee {
namespace {

using testing::HasSubstr;

std::string parse_failure(std::string_view sql) {
  const QueryResult<Statement> statement = parse_statement(sql);
  const std::optional<QueryError> error =
      statement ? statement->needs_multi_stage : statement.error();
  return error ? std::to_string(to_number(error->code)) + " " + error->message : "parsed";
}

std::string repeated(std::string_view text, int times) {
  std::string result;
  for (int time = 0; time < times; ++time) {
    result += text;
  }
  return result;
}

TEST(Parser, AnErrorNamesItsLineAndItsColumnInCharacters) {
  EXPECT_EQ(parse_failure("SELECT a\nFROM t WHERE 'é' = = 1"),
            "150 SQLParsingError: Expected an expression but found \"=\" at line 2, column 20");
}

TEST(Parser, BadInputIsA150ThatSaysWhatIsWrong) {
  for (const auto& [sql, expected] : std::initializer_list<SqlCase>{
           {"", "Expected a query but found the end"},
           {"SET a=1;", "Expected a query"},
           {"SELEC 1", "Expected \"SELECT\" but found \"SELEC\""},
           {"SELECT 'a", "never closed at line 1, column 8"},
           {"SELECT 1 /* a", "never closed at line 1, column 10"},
           {"SELECT 1x", "A number runs into a name"},
           {"SELECT (1", "Expected \")\""},
           {"SELECT X'0g'", "Cannot convert value: '0g' to type: BYTES"},
           {"SELECT a FROM t LIMIT -1", "Expected a number of rows"},
           {"SELECT a FROM t LIMIT 1.5", "Expected a number of rows"},
           {"SELECT a FROM t WHERE a NOT 1", "Expected IN, BETWEEN or LIKE"},
           {"SELECT a FROM t WHERE a IN ()", "Expected an expression"},
           {"SELECT a FROM t OPTION(a=)", "Expected the value of an option"},
           {"SET a=b; SELECT 1", "Expected a number, a string, TRUE or FALSE"},
           {"SELECT 1; SELECT 2", "a request holds one query"},
       }) {
    EXPECT_THAT(parse_failure(sql), AllOf(testing::StartsWith("150 "), HasSubstr(expected))) << sql;
  }
}

TEST(Parser, WhatIsNotSupportedIsRefusedByName) {
  for (const auto& [sql, expected] : std::initializer_list<SqlCase>{
           {"SELECT * FROM a x JOIN b y ON x.k = y.k", "700 QueryValidationError: JOIN is not"},
           {"SELECT * FROM a, b", "JOIN is not supported"},
           {"SELECT a FROM (SELECT a FROM t)", "multi-stage query engine: it has a subquery"},
           {"SELECT a FROM t WHERE a IN (SELECT a FROM u)", "it has a subquery"},
           {"SELECT a FROM t union ALL SELECT a FROM u", "it has UNION at line 1, column 17"},
           {"WITH w AS (SELECT 1) SELECT * FROM w", "it has WITH"},
           {"SELECT rank() OVER (ORDER BY a) FROM t", "it has a window function"},
       }) {
    EXPECT_THAT(parse_failure(sql), HasSubstr(expected)) << sql;
  }
}

TEST(Parser, DepthIsBoundedHoweverItIsReached) {
  for (const std::string& expression :
       {repeated("(", 5000) + "1" + repeated(")", 5000), repeated("NOT ", 5000) + "a",
        repeated("- ", 5000) + "a", repeated("f(", 5000) + "a", "a" + repeated(" + a", 5000),
        "a" + repeated(" IS NULL", 5000)}) {
    EXPECT_THAT(parse_failure("SELECT " + expression), HasSubstr("nested more than 100 deep"));
  }
}

TEST(Parser, ALongChainOfOrsIsNotDeep) {
  EXPECT_EQ(parse_failure("SELECT a FROM t WHERE a = 0" + repeated(" OR a = 1", 1000)), "parsed");
}

TEST(Parser, TheLastSetWinsAndAnySetBeatsTheOptionClause) {
  const QueryResult<Statement> statement = parse_statement(
      "SET TIMEOUTMS=1; SET id='it''s'; SELECT a FROM t OPTION(timeoutMs=3, tag=a-b, n=1); "
      "SET timeoutms=2; SET enablenullhandling=TRUE");
  ASSERT_TRUE(statement) << statement.error().message;
  EXPECT_EQ(statement->options, (QueryOptions{{"timeoutMs", "2"},
                                              {"id", "it's"},
                                              {"tag", "a-b"},
                                              {"n", "1"},
                                              {"enableNullHandling", "true"}}));
}

TEST(Parser, EachSpellingOfPagingGivesTheSameBounds) {
  for (const std::string paging : {"LIMIT 2 OFFSET 3", "LIMIT 3, 2", "OFFSET 3 LIMIT 2",
                                   "OFFSET 3 ROWS FETCH NEXT 2 ROWS ONLY"}) {
    const ast::Query query = parse_statement("SELECT a FROM t " + paging)->query;
    EXPECT_EQ(std::pair(query.limit.value_or(0), query.offset), std::pair(2L, 3L)) << paging;
  }
}

TEST(Parser, TheTableIsNamedAsWrittenUnlessOnlyLiteralsAreSelected) {
  const auto table_of = [](std::string_view sql) { return table_to_read(*parse_statement(sql)); };
  EXPECT_EQ(*table_of("explain plan for select a from \"default\".Sales -- why"), "default.Sales");
  EXPECT_EQ(*table_of("SELECT COUNT(1) FROM t"), "t");
  EXPECT_EQ(*table_of("SELECT 1 + 2 FROM nope"), std::nullopt);
  EXPECT_EQ(describe_error(table_of("SELECT id").error()),
            "700 QueryValidationError: Data source (FROM clause) not found");
}

}  // namespace
}  // namespace cuvee
