#include <gmock/gmock.h>

#include "rig.h"

// Unless a test's name says otherwise, expected values are Pinot 1.5.1's for the same rows.

namespace cuvee {
namespace {

using SqlCases = std::initializer_list<SqlCase>;

void expect_rows(SqlCases cases) {
  for (const auto& [sql, expected] : cases) {
    EXPECT_EQ(Rig::pair().rows(sql), expected) << sql;
  }
}

/// Each case is a condition, and the digits of the ids that it keeps.
void expect_kept(std::string_view settings, SqlCases cases) {
  for (const auto& [condition, expected] : cases) {
    std::string ids = Rig::pair().rows(std::string(settings) + "SELECT id FROM pair WHERE " +
                                       std::string(condition) + " ORDER BY id");
    std::erase_if(ids, [](char mark) { return mark == '[' || mark == ']' || mark == ','; });
    EXPECT_EQ(ids, expected) << condition;
  }
}

TEST(Dialect, ColumnsHavePinotsNamesAndTypes) {
  for (const auto& [sql, expected] : SqlCases{
           {"SELECT ID, Pair.S, id AS \"My Id\", id x, $segmentname FROM PAIR",
            "id INT, s STRING, My Id INT, x INT, $segmentName STRING"},
           {"SELECT id + 1, 1 + 2 + id, id % 2, bd + 1, id - -1, id + 0.0001 FROM pair",
            "plus(id,'1') DOUBLE, plus('3',id) DOUBLE, mod(id,'2') DOUBLE, plus(bd,'1') "
            "BIG_DECIMAL, "
            "minus(id,'-1') DOUBLE, plus(id,'1.0E-4') DOUBLE"},
           {"SELECT id, 1, 5000000000, 'it''s', true, NULL, 1+2, 7/2 FROM pair",
            "id INT, '1' INT, '5000000000' LONG, 'it's' STRING, 'true' BOOLEAN, 'null' UNKNOWN, "
            "'3' LONG, '3.5' DOUBLE"},
           {"SELECT 1, 1e3, 5%3, 1/0, 'a', 1<2",
            "1 INT, 1000.0 DOUBLE, 2.0 DOUBLE, Infinity DOUBLE, 'a' STRING, true BOOLEAN"},
           {"SELECT id > 1, NOT id = 1, id IS NULL, CAST(id AS VARCHAR) FROM pair",
            "greater_than(id,'1') BOOLEAN, not(equals(id,'1')) BOOLEAN, is_null(id) BOOLEAN, "
            "cast(id,'STRING') STRING"},
           {"SELECT COUNT(s), COUNT(*) * 2, SUM(id)/COUNT(*), COUNT(DISTINCT i), SUM(ml) FROM pair",
            "count(*) LONG, times(count(*),'2') LONG, divide(sum(id),count(*)) DOUBLE, "
            "distinctcount(i) INT, summv(ml) DOUBLE"},
           {"SET enableNullHandling=true; SELECT COUNT(i), COUNT(1) FROM pair",
            "count(i) LONG, count(*) LONG"},
           {"SELECT SUM(1 + id), AVG(id + 1), MAX(id * -2), SUM(id / 2) FROM pair",
            "add(sum(id),mult('1',count(id))) DOUBLE, add(avg(id),'1') DOUBLE, "
            "mult(min(id),'-2') DOUBLE, sum(divide(id,'2')) DOUBLE"},
           {"SELECT id + 1, f + 1, COUNT(*) FROM pair GROUP BY id, f",
            "plus(id,'1') LONG, plus(f,'1') DOUBLE, count(*) LONG"},
       }) {
    EXPECT_EQ(Rig::pair().columns(sql), expected) << sql;
  }
}

TEST(Dialect, ExpressionsAliasesAndOrdinalsGivePinotsRows) {
  expect_rows({
      {"SELECT 1 + 2 * 3, (1 + 2) * 3, 7 - 2 - 1, NOT 1 = 2 AND false", "[[7,9,4,false]]"},
      {"SELECT id / 0, bd + 1, ts + 1, id + '1' FROM pair WHERE id = 1",
       R"([["Infinity","13.5",1.704164645001E12,2.0]])"},
      {"SELECT -7 % id, id % 0, d % 2 FROM pair WHERE id = 4", R"([[-3.0,"NaN",-1.5]])"},
      {"SELECT id AS a FROM pair ORDER BY a * -1 LIMIT 2", "[[6],[5]]"},
      {"SELECT id FROM pair ORDER BY 'a', id LIMIT 2 OFFSET 3", "[[4],[5]]"},
      {"SELECT id % 2 AS k, COUNT(*) FROM pair GROUP BY k ORDER BY k", "[[0.0,3],[1.0,3]]"},
      {"SELECT s, COUNT(*) FROM pair GROUP BY 1 ORDER BY 2 DESC, 1",
       R"([["red",2],["white",2],["null",1],["rosé",1]])"},
      {"SELECT s, COUNT(*) c FROM pair GROUP BY s HAVING c > 1 AND s <> 'red'", R"([["white",2]])"},
      {"SELECT s FROM pair GROUP BY s ORDER BY COUNT(*) DESC, s LIMIT 2", R"([["red"],["white"]])"},
      {"SELECT SUM(DISTINCT i), COUNT(DISTINCT id % 2) FROM pair", "[[-2.147483614E9,2]]"},
      {"SELECT mi, COUNT(*) FROM pair WHERE id = 4 GROUP BY mi", "[[2,1],[3,2]]"},
      {"SELECT DISTINCT ms FROM pair ORDER BY ms", R"([["null"],["x"],["y"],["z"],["é"]])"},
      {"SELECT COUNT(*) FROM pair LIMIT 0", "[]"},
      {"SELECT COUNT(*), SUM(i), MIN(i), MAX(i), AVG(i), COUNT(DISTINCT i) FROM pair WHERE 1 = 0",
       R"([[0,0.0,"Infinity","-Infinity","-Infinity",0]])"},
      {"SET enableNullHandling=true; SELECT COUNT(i), SUM(i), MIN(i), AVG(i) FROM pair WHERE 1 = 0",
       "[[0,null,null,null]]"},
      {"SET enableNullHandling=true; SELECT id, i + 1 FROM pair ORDER BY i DESC LIMIT 2",
       "[[3,null],[6,21.0]]"},
  });
}

TEST(Dialect, FiltersKeepPinotsRows) {
  expect_kept("", {{"id = '1'", "1"},
                   {"id = 1.0", "1"},
                   {"id = 1.5", ""},
                   {"id BETWEEN 1.5 AND 3.5", "23"},
                   {"id BETWEEN 5 AND 1", ""},
                   {"id < 5000000000", "123456"},
                   {"l = 9007199254740992", ""},
                   {"l + 0 = 9007199254740992", "4"},
                   {"f = 0.1", "2"},
                   {"f + 0 = 0.1", ""},
                   {"f <= 0.1", "234"},
                   {"bd = 12.50 OR bd = '100.00'", "15"},
                   {"NOT b", "235"},
                   {"b IS TRUE", "146"},
                   {"ts = TIMESTAMP '2024-01-02 03:04:05'", "16"},
                   {"ts > '2024-01-01'", "1246"},
                   {"s LIKE 'ROSÉ'", "5"},
                   {"s LIKE 'r.d'", ""},
                   {"i IS NULL", "3"},
                   {"mi > 1 AND mi < 2", "16"},
                   {"mi BETWEEN 3 AND 4", "45"},
                   {"mi <> 2", "356"},
                   {"mi NOT BETWEEN 2 AND 4", "36"}});
  expect_kept("SET enableNullHandling=true; ", {{"i <> 10", "256"}, {"NOT (i = 10)", "256"}});
}

TEST(Dialect, ALiteralThatNoIntegerEqualsComparesAsInMathematics) {
  expect_kept("", {{"i > -3.5", "12456"},
                   {"i >= -2.5", "1456"},
                   {"i < -2.5", "23"},
                   {"i <= -3.5", "3"},
                   {"2.5 > id", "12"},
                   {"id BETWEEN -1e30 AND 2.5", "12"},
                   {"id BETWEEN 4.5 AND 99999999999999999999", "56"},
                   {"id > 1/0 OR id < 0/0", ""},
                   {"l > 9007199254740992.5", "4"},
                   {"l = 9007199254740993.0", "4"}});
}

TEST(Dialect, AComparisonThatIsSettledEarlyStillLeavesNullsOut) {
  expect_kept("SET enableNullHandling=true; ", {{"i <> 1.5", "12456"},
                                                {"NOT i = 1.5", "12456"},
                                                {"NOT i < 1e30", ""},
                                                {"NOT (NOT i < 1e30 OR id = 1)", "2456"},
                                                {"NOT (id = 1 AND NULL)", "23456"}});
}

TEST(Dialect, WherePinotIsSilentlyWrongTheAnswerIsStandardSql) {
  expect_rows({
      {"SELECT id FROM pair LIMIT 2 OFFSET 5", "[[6]]"},
      {"SELECT DISTINCT id FROM pair ORDER BY id LIMIT 2 OFFSET 3", "[[4],[5]]"},
      {"SELECT id, COUNT(*) FROM pair GROUP BY id ORDER BY id LIMIT 2 OFFSET 3", "[[4,1],[5,1]]"},
      {"SELECT COUNT(*) FROM pair HAVING COUNT(*) > 100", "[]"},
      {"SELECT s FROM pair GROUP BY s HAVING s = 'red'", R"([["red"]])"},
      {"SELECT s FROM pair GROUP BY s HAVING COUNT(*) > 1.5", R"([["red"],["white"]])"},
      {"SELECT COUNT(*) FROM pair WHERE bin = X'00ff'", "[[2]]"},
      {"SELECT 99999999999999999999", R"([["99999999999999999999"]])"},
      {"SELECT 9223372036854775807 + 1",
       "200 The result of an integer operation does not fit a LONG"},
  });
}

TEST(Dialect, AnEscapeInAFilterIsHonouredThoughServersPassOverIt) {
  expect_kept("", {{"concat(s, '%') LIKE 'red!%' ESCAPE '!'", "14"},
                   {"s LIKE 'r!%' ESCAPE '!'", ""},
                   {"concat(s, '!') LIKE 'w%!!' ESCAPE '!'", "26"}});
}

TEST(Dialect, MistakesGetPinotsCodesAndMessages) {
  expect_rows({
      {"SELECT id AS a FROM pair WHERE a = 1",
       "710 UnknownColumnError: Unknown columnName 'a' found in the query"},
      {"SELECT id, COUNT(*) FROM pair",
       "150 SQLParsingError: Columns and Aggregate functions can't co-exist without GROUP BY "
       "clause"},
      {"SELECT s, COUNT(*) FROM pair GROUP BY id",
       "150 SQLParsingError: 's' should be functionally dependent on the columns used in GROUP BY "
       "clause."},
      {"SELECT id FROM pair ORDER BY 2",
       "150 SQLParsingError: Expected Ordinal value to be between 1 and 1."},
      {"SELECT DISTINCT s FROM pair ORDER BY id",
       "150 SQLParsingError: ORDER-BY columns should be included in the DISTINCT columns"},
      {"SELECT id FROM pair ORDER BY mi",
       "700 MV expression: mi ASC should not be included in the ORDER-BY clause"},
      {"SELECT id FROM pair WHERE id IN (1.5, 2)", "700 Cannot convert value: '1.5' to type: INT"},
      {"SELECT id FROM pair WHERE id", "700 Cannot convert value: 'true' to type: INT"},
      {"SELECT id FROM pair WHERE id LIKE '1%'", "700 Unsupported data type: INT"},
      {"SELECT id FROM pair WHERE SUM(id) > 1", "700 Unsupported function: sum"},
      {"SELECT SUM(s) FROM pair", "700 Cannot compute sum for non-numeric type: STRING"},
  });
}

TEST(Dialect, WhatARealServerWouldNotAnswerOrMustNotRunIsNeverSent) {
  for (const auto& [sql, expected] : SqlCases{
           {"SELECT groovy('{}', 'x', id) FROM pair", "700 Unsupported function: groovy"},
           {"SELECT id FROM pair WHERE 1 = 0 AND No_Such(id)", "700 Unsupported function: nosuch"},
           {"SELECT COUNT(DISTINCT i, s) FROM pair", "does not take 2 arguments"},
           {"SELECT id FROM pair WHERE equals(id)", "does not take 1 argument"},
           {"SELECT id FROM pair WHERE i = NULL", "NULL on the right side of EQUALS"},
           {"SELECT id FROM pair WHERE id IN (i, 1)", "i on the right side of IN"},
           {"SELECT id FROM pair WHERE s LIKE j", "must be a literal"},
           {"SELECT SUM(*) FROM pair", "Function sum does not take *"},
           {"SET numGroupsLimit=0; SELECT id FROM pair", "numGroupsLimit must be a number"},
           {"SELECT id FROM pair LIMIT 3000000000", "exceeds maximum allowed value"},
       }) {
    const QueryResult<Plan> plan = Rig::pair().plan(sql);
    EXPECT_THAT(plan ? "planned" : describe_error(plan.error()), testing::HasSubstr(expected));
  }
}

}  // namespace
}  // namespace cuvee
