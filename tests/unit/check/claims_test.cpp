#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "story.h"

namespace cuvee::sim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::StartsWith;

Expression compare_n(Op op, const std::vector<int>& literals) {
  Expression comparison = Expression::call(op, {Expression::identifier("n")});
  for (const int literal : literals) {
    comparison.operands.push_back(Expression::literal(Value::int32(literal)));
  }
  return comparison;
}

class Claims : public testing::Test, public Story {
 protected:
  /// A query without a model reads e_1, and prunes e_0, which holds 1 and 2.
  std::string prune_by(Expression filter, const std::string& where = " WHERE n > 0") {
    return tell({.question = {"SELECT SUM(n) FROM e" + where},
                 .asked = {{"east/e_OFFLINE", {"e_1"}}},
                 .rows = {{4}},
                 .leaves = {{.prunings = {{"east", "e_OFFLINE", std::move(filter), {"e_0"}}}}}});
  }

  const Asked east{"east/e_OFFLINE", {"e_0", "e_1"}};
  const Asked west{"west/w_OFFLINE", {"w_0"}};
};

TEST_F(Claims, TheCountersOfAResponseAreThoseOfTheRepliesThatItMerges) {
  Told told{.asked = {east, west}, .rows = {{15}}};
  told.amend = [](BrokerResponse& response) { ++response.statistics.docs_scanned; };
  EXPECT_THAT(tell(told), HasSubstr("but the replies that it merges have"));
  told.amend = [](BrokerResponse& response) { ++response.statistics.segments_pruned_by_broker; };
  EXPECT_THAT(tell(told), HasSubstr("it counts 1 segments as pruned, but has pruned 0"));
}

TEST_F(Claims, AReplyThatNeverCameCannotBeMerged) {
  checker.on_query("query", {"SELECT SUM(n) FROM e"});
  checker.on_mark("east/broker1", {.kind = EventKind::query_begin, .query_id = 7, .tag = "query"});
  checker.on_claim("east/broker1", LeafClaim{.query_id = 7});
  checker.on_claim("east/broker1", MergeClaim{.query_id = 7, .request_id = 8});
  checker.on_mark("east/broker1", {.kind = EventKind::query_end, .query_id = 7});
  checker.on_answer("query", 200, to_json_text(BrokerResponse{.request_id = "7"}));
  EXPECT_THAT(verdict(), HasSubstr("a reply that no request of this query has received"));
}

TEST_F(Claims, APrunedSegmentHoldsNoRowThatItsFilterAllows) {
  const auto refused = HasSubstr("it prunes segment e_0 of east/e_OFFLINE");
  EXPECT_EQ(prune_by(compare_n(Op::greater, {2})), "");
  EXPECT_THAT(prune_by(compare_n(Op::greater_or_equal, {2})), refused);
  EXPECT_EQ(prune_by(compare_n(Op::less, {1})), "");
  EXPECT_THAT(prune_by(compare_n(Op::less_or_equal, {1})), refused);
  EXPECT_EQ(prune_by(compare_n(Op::in, {4, 0})), "");
  EXPECT_THAT(prune_by(compare_n(Op::in, {4, 3, 1})), refused);
  EXPECT_EQ(prune_by(compare_n(Op::between, {3, 9})), "");
  EXPECT_THAT(prune_by(compare_n(Op::between, {2, 9})), refused);
}

TEST_F(Claims, OnlyAComparisonThatEveryRowFailsIsAGroundToPrune) {
  const Expression late = compare_n(Op::greater, {2});
  const Expression other = compare_n(Op::not_equals, {1});
  EXPECT_EQ(prune_by(Expression::call(Op::logical_and, {other, late})), "");
  EXPECT_THAT(prune_by(Expression::call(Op::logical_or, {other, late})), HasSubstr("it prunes"));
  EXPECT_EQ(prune_by(Expression::boolean(false)), "");
  EXPECT_THAT(prune_by(Expression::boolean(false), ""), HasSubstr("it has no filter"));
}

TEST_F(Claims, PruningOneSegmentDoesNotExcuseLackingAnother) {
  load("east/e_OFFLINE", "e_2", {3});
  wait(1min);
  EXPECT_THAT(prune_by(compare_n(Op::greater, {2})), HasSubstr("lacks segment e_2"));
}

TEST_F(Claims, TwoLeavesOfATableThatPruneDifferentlyAreStillCheckedByRows) {
  const std::string sql = "SELECT COUNT(*) FROM e a, e b WHERE b.n > 2";
  Told told{.question = {sql, "", {{"useMultistageEngine", "true"}}, sql},
            .asked = {{.table = east.table, .segments = east.segments, .leaf = "0:e"},
                      {.table = east.table, .segments = {"e_1"}, .leaf = "1:e"}},
            .rows = {{3}},
            .errors = {510},
            .leaves = {{0, 1, "e", {{"east", "e_OFFLINE", compare_n(Op::greater, {2}), {"e_0"}}}}}};
  EXPECT_EQ(tell(told), "");
  told.rows = {{1}};
  EXPECT_THAT(tell(told), HasSubstr("its rows are wrong"));
}

TEST_F(Claims, EachAnswerWhoseRowsAreNotCheckedHasAReason) {
  EXPECT_EQ(tell({.question = {"SELECT SUM(n) FROM e"}, .asked = {east}}), "");
  EXPECT_EQ(tell({.question = {"SELECT 1"}}), "");
  Told told{.asked = {east, west}, .rows = {{15}}};
  told.asked[1].copy = {77};
  EXPECT_EQ(tell(told), "");
  EXPECT_THAT(checker.counts().skipped_by_name(),
              ElementsAre(Pair("no-model", 2), Pair("unknown-segment", 1)));
}

TEST_F(Claims, AQueryOnNoTableIsComparedWithItsModel) {
  const ClientQuery question{"SELECT 1 + 1", "", {}, "SELECT 2"};
  EXPECT_EQ(tell({.question = question, .rows = {{2}}}), "");
  EXPECT_THAT(tell({.question = question, .rows = {{3}}}), HasSubstr("its rows are wrong"));
}

TEST_F(Claims, APlanAccountsForEachSegmentOfItsTables) {
  const auto explain = [&](int segments, std::int64_t parent) {
    return tell(
        {.question = {"EXPLAIN PLAN FOR SELECT n FROM e"}, .amend = [&](BrokerResponse& response) {
           Column steps(Type::string);
           steps.append_text("CLUSTER(name:east)");
           steps.append_text("TABLE(name:e_OFFLINE, select:[n], limit:10)");
           steps.append_text("SERVER(id:server1, segments:" + std::to_string(segments) + ")");
           response.rows = {{"Operator", "Operator_Id", "Parent_Id"},
                            {steps, Column::of_integers(Type::int32, {1, 2, 3}),
                             Column::of_integers(Type::int32, {0, 1, parent})}};
         }});
  };
  EXPECT_EQ(explain(2, 2), "");
  EXPECT_THAT(explain(1, 2), HasSubstr("1 segments of east/e_OFFLINE, which fits no moment"));
  EXPECT_THAT(explain(3, 2), HasSubstr("fits no moment"));
  EXPECT_THAT(explain(2, 1), HasSubstr("do not form a tree"));
}

/// The keys of `keyed` are 1 and 2 in k_0, and 2 and 4 in k_1.
class KeyedClaims : public testing::Test, public Story {
 protected:
  KeyedClaims() {
    load(table, "k_0", {1, 2});
    wait(1min);
    load(table, "k_1", {2, 4});
  }

  std::string sum_is(std::int64_t sum, std::vector<Asked> asked, std::vector<int> errors = {}) {
    const std::string sql = "SELECT SUM(n) FROM keyed";
    return tell({.question = {sql, "", {}, sql},
                 .asked = std::move(asked),
                 .rows = {{sum}},
                 .errors = std::move(errors)});
  }

  const std::string table = "east/keyed_REALTIME";
};

TEST_F(KeyedClaims, ASegmentThatIsReadUnaskedCountsOnce) {
  const Asked both{.table = table, .segments = {"k_0"}, .read_unasked = {"k_1"}};
  EXPECT_EQ(sum_is(7, {both}), "");
  EXPECT_THAT(sum_is(3, {both}), HasSubstr("its rows are wrong"));
  EXPECT_THAT(sum_is(13, {both, {table, {"k_1"}, "server2"}}), HasSubstr("its rows are wrong"));
}

TEST_F(KeyedClaims, AKeyFromTwoServersIsWrongEvenUnderAFlag) {
  EXPECT_THAT(sum_is(9, {{table, {"k_0"}}, {table, {"k_1"}, "server2"}}, {510}),
              StartsWith("counted-once: its rows are wrong"));
}

TEST_F(KeyedClaims, ASegmentThatGoesUnreadHidesKeysOnlyUnderAFlagOrInAReplacement) {
  const Asked first{.table = table, .segments = {"k_0"}, .held = {"k_1"}};
  EXPECT_THAT(sum_is(1, {first}), StartsWith("complete-or-flagged"));
  EXPECT_EQ(sum_is(1, {first}, {305}), "");
  EXPECT_THAT(sum_is(3, {first}, {305}), StartsWith("counted-once"));
  replace(table, "k_0", "k_1", LineageState::in_progress);
  EXPECT_EQ(sum_is(1, {first}), "");
  EXPECT_EQ(checker.counts().by_rows, 2);
}

}  // namespace
}  // namespace cuvee::sim
