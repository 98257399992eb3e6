#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/check/record/intent.h"
#include "story.h"

namespace cuvee::sim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

/// `sales` holds 1, 2, 4 and 8. It is joined with `wanted`, which holds 2 and 8.
class JoinInvariants : public testing::Test, public Story {
 protected:
  JoinInvariants() {
    load("west/list_OFFLINE", "list_0", {2, 8});
    define("wanted", {{"list_OFFLINE", true}});
    wait(1min);
  }

  std::string join(std::vector<Asked> asked, std::int64_t sum, std::vector<int> errors = {}) {
    const std::string sql = "SELECT SUM(s.n) FROM sales s JOIN wanted w ON s.n = w.n";
    return tell(
        {.question = {sql,
                      "",
                      {{"enableMultiClusterRouting", "true"}, {"useMultistageEngine", "true"}},
                      sql},
         .asked = std::move(asked),
         .rows = {{sum}},
         .errors = std::move(errors)});
  }

  const Asked east{.table = "east/e_OFFLINE", .segments = {"e_0", "e_1"}, .leaf = "0:sales"};
  const Asked west{.table = "west/w_OFFLINE", .segments = {"w_0"}, .leaf = "0:sales"};
  const Asked list{.table = "west/list_OFFLINE", .segments = {"list_0"}, .leaf = "1:wanted"};
};

TEST_F(JoinInvariants, RowsMustBeThoseOfTheModelOverBothTables) {
  EXPECT_EQ(join({east, west, list}, 10), "");
  EXPECT_EQ(checker.counts().by_rows, 1);
  EXPECT_EQ(join({east, west, list}, 15),
            "complete-or-flagged: it is not flagged, but its rows are wrong");
}

TEST_F(JoinInvariants, ALeafThatLacksASegmentNeedsAFlagAndRowsThatFit) {
  EXPECT_THAT(join({east, list}, 2), HasSubstr("lacks segment w_0 of west/w_OFFLINE"));
  EXPECT_EQ(join({east, list}, 2, {235}), "");
  EXPECT_THAT(join({east, list}, 10, {235}), StartsWith("counted-once: its rows are wrong"));
}

TEST_F(JoinInvariants, ATableThatWasNeverAskedMustNotMatter) {
  EXPECT_THAT(join({east, west}, 0), StartsWith("complete-or-flagged"));
}

TEST_F(JoinInvariants, AFlaggedAnswerOverATableLongGoneIsStillChecked) {
  checker.on_znode("east", "PROPERTYSTORE/LOGICAL/TABLE/wanted", nullptr);
  wait(1min);
  EXPECT_THAT(join({east, west}, 10, {510}), StartsWith("counted-once: its rows are wrong"));
}

TEST_F(JoinInvariants, ALeafCountsASegmentOnce) {
  Asked again = west;
  again.server = "server2";
  EXPECT_THAT(join({east, west, again, list}, 18), StartsWith("counted-once"));
}

TEST_F(JoinInvariants, ALeafReadsOnlyItsOwnTable) {
  Asked stray = list;
  stray.leaf = "0:sales";
  EXPECT_THAT(join({east, west, stray, list}, 20),
              StartsWith("isolation: it reads west/list_OFFLINE"));
}

std::vector<std::string> tables_in(const std::string& sql) {
  return check::read_intent({.sql = sql, .options = {{"useMultistageEngine", "true"}}}, {}).tables;
}

TEST(TablesOfAQuery, AWithQueryStandsForItsTablesEachTimeThatItIsRead) {
  EXPECT_THAT(tables_in("WITH w AS (SELECT n FROM a), v (m) AS (SELECT n FROM w, b) "
                        "SELECT * FROM v JOIN W ON TRUE"),
              ElementsAre("a", "a", "b"));
  EXPECT_THAT(tables_in("WITH w AS (SELECT n FROM a) SELECT n AS w FROM b"), ElementsAre("b"));
}

TEST(TablesOfAQuery, ATableMayHaveTheNameOfAWithQuery) {
  EXPECT_THAT(tables_in("WITH a AS (SELECT n FROM a) SELECT * FROM a"), ElementsAre("a"));
  EXPECT_THAT(tables_in("WITH a AS (SELECT n FROM b) SELECT * FROM shop.a"), ElementsAre("a"));
  EXPECT_THAT(tables_in("SELECT * FROM (WITH a AS (SELECT n FROM b) SELECT * FROM a) t, a"),
              ElementsAre("b", "a"));
}

TEST(TablesOfAQuery, OnlyTheFromOfASelectNamesOne) {
  EXPECT_THAT(tables_in("SELECT m IS DISTINCT FROM n, k, EXTRACT(DAY FROM ts) FROM a "
                        "JOIN b ON a.n IS DISTINCT FROM b.n ORDER BY m, n"),
              ElementsAre("a", "b"));
}

}  // namespace
}  // namespace cuvee::sim
