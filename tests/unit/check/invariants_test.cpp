#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "story.h"

namespace cuvee::sim {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::StartsWith;

class Invariants : public testing::Test, public Story {
 protected:
  /// A query on `sales` that reads all of it.
  Told whole(const std::string& model, std::vector<std::vector<std::int64_t>> rows) {
    Told told{.asked = {east, west}, .rows = std::move(rows)};
    told.question.model = model;
    return told;
  }

  const Asked east{"east/e_OFFLINE", {"e_0", "e_1"}};
  const Asked west{"west/w_OFFLINE", {"w_0"}};
};

TEST_F(Invariants, ACompleteAnswerPassesAndIsCheckedBothWays) {
  EXPECT_EQ(tell({.asked = {east, west}, .rows = {{15}}}), "");
  EXPECT_EQ(tell(whole("", {{15}})), "");
  EXPECT_EQ(checker.counts().by_wire, 2);
  EXPECT_EQ(checker.counts().by_rows, 1);
}

TEST_F(Invariants, AMissingSegmentNeedsAFlag) {
  EXPECT_EQ(tell({.asked = {east}, .rows = {{7}}}),
            "complete-or-flagged: it is not flagged, but lacks segment w_0 of west/w_OFFLINE");
  EXPECT_EQ(tell({.asked = {east}, .rows = {{7}}, .errors = {427}}), "");
}

TEST_F(Invariants, AShortReplyDoesNotCoverItsSegments) {
  Asked short_reply = east;
  short_reply.skipped = 1;
  EXPECT_THAT(tell({.asked = {short_reply, west}, .rows = {{12}}}), HasSubstr("lacks segment e_0"));
}

TEST_F(Invariants, WrongRowsAreShownBesideTheModels) {
  EXPECT_THAT(tell({.asked = {east, west}, .rows = {{16}}}), StartsWith("complete-or-flagged"));
  EXPECT_THAT(checker.violations().back().evidence, Contains("answer: [16]"));
  EXPECT_THAT(checker.violations().back().evidence, Contains("model:  [15]"));
}

TEST_F(Invariants, ANewSegmentMayBeMissedForTheSessionTimeoutAndNoLonger) {
  load("west/w_OFFLINE", "w_1", {16});
  wait(29s);
  EXPECT_EQ(tell({.asked = {east, west}, .rows = {{15}}}), "");
  wait(3s);
  EXPECT_THAT(tell({.asked = {east, west}, .rows = {{15}}}), HasSubstr("lacks segment w_1"));
}

TEST_F(Invariants, OnlyAFaultOnThisBrokerExcusesMoreStaleness) {
  load("west/w_OFFLINE", "w_1", {16});
  checker.on_faults({{FaultEffect::Kind::frozen, {"east/broker1"}}});
  wait(1min);
  checker.on_faults({{FaultEffect::Kind::frozen, {"west/server1"}}});
  EXPECT_EQ(tell({.asked = {east, west}, .rows = {{15}}}), "");
  wait(1min);
  EXPECT_THAT(tell({.asked = {east, west}, .rows = {{15}}}), HasSubstr("lacks segment w_1"));
}

TEST_F(Invariants, ASegmentCountsFromWhenItWasFirstOnline) {
  load("west/w_OFFLINE", "w_1", {16}, false);
  wait(1min);
  EXPECT_EQ(tell({.asked = {east, west}, .rows = {{15}}}), "");
  set_online("west/w_OFFLINE", "w_1", true);
  wait(1min);
  set_online("west/w_OFFLINE", "w_1", false);
  EXPECT_THAT(tell({.asked = {east, west}, .rows = {{15}}}), HasSubstr("lacks segment w_1"));
}

TEST_F(Invariants, ANewSegmentCountsOnceNoLiveServerWillLoadIt) {
  load("west/w_OFFLINE", "w_1", {16}, false);
  checker.on_znode("west", "LIVEINSTANCES/server1", nullptr);
  EXPECT_EQ(tell({.asked = {east, west}, .rows = {{15}}}), "");
  wait(1min);
  EXPECT_THAT(tell({.asked = {east, west}, .rows = {{15}}}), HasSubstr("lacks segment w_1"));
}

TEST_F(Invariants, ABrokenRecordIsNotAnEmptyTable) {
  const std::string broken = "{not json";
  checker.on_znode("west", "IDEALSTATES/w_OFFLINE", &broken);
  EXPECT_THAT(tell({.asked = {east}, .rows = {{7}}}), HasSubstr("lacks segment w_0"));
  checker.on_znode("west", "IDEALSTATES/w_OFFLINE", nullptr);
  EXPECT_THAT(tell({.asked = {east}, .rows = {{7}}}), HasSubstr("no cluster has its member"));
  EXPECT_EQ(tell({.asked = {east}, .rows = {{7}}, .errors = {190}}), "");
}

TEST_F(Invariants, AnEmptyAnswerNeedsThe510OfASilentRemote) {
  Told empty;
  empty.question.sql = empty.question.model = "SELECT n FROM sales WHERE 1 = 0";
  is_west_silent = true;
  wait(29s);
  EXPECT_EQ(tell(empty), "");
  wait(3s);
  EXPECT_THAT(tell(empty), StartsWith("complete-or-flagged: it has no 510"));
  empty.errors = {510};
  EXPECT_EQ(tell(empty), "");
}

TEST_F(Invariants, ALimitMayKeepAnyRowsButNoOthers) {
  EXPECT_EQ(tell(whole("SELECT n FROM sales LIMIT 2", {{8}, {2}})), "");
  EXPECT_NE(tell(whole("SELECT n FROM sales LIMIT 2", {{8}, {8}})), "");
  EXPECT_NE(tell(whole("SELECT n FROM sales LIMIT 2", {{8}})), "");
}

TEST_F(Invariants, OnlyRowsThatTieMayChangePlaces) {
  const std::string model = "SELECT n FROM sales ORDER BY n % 2 DESC LIMIT 2";
  EXPECT_EQ(tell(whole(model, {{1}, {8}})), "");
  EXPECT_EQ(tell(whole(model, {{1}, {2}})), "");
  EXPECT_NE(tell(whole(model, {{2}, {1}})), "");
  EXPECT_EQ(tell(whole(model + " OFFSET 1", {{8}, {2}})), "");
  EXPECT_NE(tell(whole(model + " OFFSET 1", {{1}, {2}})), "");
  EXPECT_EQ(tell(whole("SELECT n AS m FROM sales ORDER BY m DESC LIMIT 1;", {{8}})), "");
  EXPECT_NE(tell(whole("SELECT n FROM sales ORDER BY 1 DESC LIMIT 1", {{4}})), "");
}

TEST_F(Invariants, EachOfManyRowsThatRepeatOrRoundIsMatchedOnce) {
  constexpr std::int64_t count = 20'000;
  std::vector<std::int64_t> values(count);
  std::iota(values.begin(), values.end(), 1'000'000);
  load("east/big_OFFLINE", "big_0", values);
  const auto ask = [&](const std::string& cell, std::vector<std::vector<std::int64_t>> rows) {
    return tell(
        {.question = {"SELECT n FROM big LIMIT 20000", "", {}, "SELECT " + cell + " FROM big"},
         .asked = {{"east/big_OFFLINE", {"big_0"}}},
         .rows = std::move(rows)});
  };
  std::vector<std::vector<std::int64_t>> rows(count, {7});
  EXPECT_EQ(ask("7", rows), "");
  std::ranges::transform(values, rows.begin(), [](std::int64_t n) { return std::vector{n}; });
  EXPECT_EQ(ask("n - 0.000001", rows), "");
  rows.back() = rows.front();
  EXPECT_THAT(ask("n - 0.000001", rows), HasSubstr("its rows are wrong"));
}

TEST_F(Invariants, ANameMeansATableInAnotherCaseOnlyWhileNoneIsSpeltSo) {
  load("east/E_OFFLINE", "big_e", {32});
  wait(1min);
  const Told told{.question = {"SELECT SUM(n) FROM e", "", {}, "SELECT SUM(n) FROM e"},
                  .asked = {{"east/E_OFFLINE", {"big_e"}}},
                  .rows = {{32}}};
  EXPECT_THAT(tell(told), StartsWith("isolation"));
  checker.on_znode("east", "IDEALSTATES/e_OFFLINE", nullptr);
  EXPECT_EQ(tell(told), "");
}

TEST_F(Invariants, AModelSeesVirtualColumnsAndCannotWrite) {
  EXPECT_EQ(tell(whole(R"(SELECT n FROM sales WHERE "$clusterName" = 'west')", {{8}})), "");
  EXPECT_EQ(tell(whole("SELECT m FROM sales", {})),
            "model: SQLite refuses the model: no such column: m");
  EXPECT_THAT(tell(whole("ATTACH ':memory:' AS other", {})), HasSubstr("must be a SELECT"));
}

TEST_F(Invariants, ADriftedCopyIsRightOnlyFromItsServer) {
  drift("west/w_OFFLINE", "w_0", {9}, "server2");
  EXPECT_EQ(tell({.asked = {east, {west.table, west.segments, "server2"}}, .rows = {{16}}}), "");
  EXPECT_NE(tell({.asked = {east, west}, .rows = {{16}}}), "");
}

TEST_F(Invariants, ARefreshedSegmentMayBeOldUntilThingsHaveBeenCalm) {
  checker.on_faults({{}});
  load("west/w_OFFLINE", "w_0", {9});
  wait(1min);
  checker.on_faults({});
  Asked old = west;
  old.copy = {8};
  EXPECT_EQ(tell({.asked = {east, old}, .rows = {{15}}}), "");
  EXPECT_THAT(tell({.asked = {east, west}, .rows = {{15}}}), HasSubstr("its rows are wrong"));
  wait(recovery_time);
  EXPECT_THAT(tell({.asked = {east, old}, .rows = {{15}}}), HasSubstr("that it should not have"));
  EXPECT_EQ(tell({.asked = {east, west}, .rows = {{16}}}), "");
}

TEST_F(Invariants, AHybridTableIsCutOnceAndWhereItsSegmentsSay) {
  load("east/e_REALTIME", "r_0", {4, 5});
  wait(1min);
  const auto cut_at = [&](int offline, int realtime, std::int64_t sum) {
    return tell({.question = {"SELECT SUM(n) FROM e", "", {}, "SELECT SUM(n) FROM e"},
                 .asked = {{.table = east.table, .segments = east.segments, .boundary = offline},
                           {.table = "east/e_REALTIME", .segments = {"r_0"}, .boundary = realtime}},
                 .rows = {{sum}}});
  };
  EXPECT_EQ(cut_at(3, 3, 12), "");
  EXPECT_THAT(cut_at(4, 3, 16), StartsWith("counted-once"));
  EXPECT_EQ(cut_at(1, 1, 10),
            "complete-or-flagged: its time boundary is 1, but its segments put it at 3");
}

TEST_F(Invariants, ASecondReplyMayArriveButNotCount) {
  Asked again{west.table, west.segments, "server2"};
  EXPECT_THAT(tell({.asked = {east, west, again}, .rows = {{23}}}),
              StartsWith("counted-once: it counts segment w_0 of west/w_OFFLINE twice"));
  again.is_counted = false;
  EXPECT_EQ(tell({.asked = {east, west, again}, .rows = {{15}}}), "");
}

TEST_F(Invariants, EitherSideOfAReplacementMayCountButNotBoth) {
  replace(west.table, "w_0", "w_1", LineageState::in_progress);
  load(west.table, "w_1", {9});
  replace(west.table, "w_0", "w_1", LineageState::completed);
  EXPECT_EQ(tell({.asked = {east, west}, .rows = {{15}}}), "");
  EXPECT_EQ(tell({.asked = {east, {west.table, {"w_1"}}}, .rows = {{16}}}), "");
  EXPECT_EQ(tell({.asked = {east, {west.table, {"w_0", "w_1"}}}, .rows = {{24}}, .errors = {510}}),
            "counted-once: it reads w_0 of west/w_OFFLINE beside w_1, which replaces it");
}

TEST_F(Invariants, AFlagDoesNotExcuseWrongRows) {
  EXPECT_THAT(tell({.asked = {east}, .rows = {{14}}, .errors = {427}}), StartsWith("counted-once"));
}

TEST_F(Invariants, ARemoteIsReachedOnlyWithTheOptionAndForAMultiClusterMember) {
  Told told{.asked = {east, west}, .rows = {{15}}};
  told.question.options.clear();
  EXPECT_THAT(tell(told), StartsWith("isolation: it reaches west/server1"));
  told.question.sql = "SET enableMultiClusterRouting=true; " + told.question.sql;
  EXPECT_EQ(tell(told), "");
  load("west/e_OFFLINE", "copy", {1});
  told.asked.push_back({"west/e_OFFLINE", {"copy"}});
  EXPECT_THAT(tell(told), StartsWith("isolation: it reads west/e_OFFLINE"));
}

TEST_F(Invariants, AQueryStaysInItsDatabase) {
  load("east/shop.e_OFFLINE", "s_0", {3});
  const ClientQuery question{"SELECT SUM(n) FROM e", "shop"};
  EXPECT_THAT(tell({.question = question, .asked = {east}}),
              StartsWith("isolation: it is a query in database shop"));
  EXPECT_EQ(tell({.question = question, .asked = {{"east/shop.e_OFFLINE", {"s_0"}}}}), "");
}

TEST_F(Invariants, TheDeadlineAllowsATenthOfASecondAndPauses) {
  Told told{.asked = {east, west}, .rows = {{15}}, .takes = 2100ms};
  told.question.sql += " OPTION(timeoutMs=2000)";
  EXPECT_EQ(tell(told), "");
  told.takes = 2101ms;
  EXPECT_THAT(tell(told), StartsWith("deadline"));
  told.paused = 1ms;
  EXPECT_EQ(tell(told), "");
}

TEST_F(Invariants, AfterRecoveryOnlyALastingFlagMayRemain) {
  define("typo", {{"e_OFFLINE", false}, {"nowhere_OFFLINE", true}});
  const std::vector<RecoveryQuery> questions = checker.begin_recovery();
  ASSERT_EQ(questions.size(), 3);  // e, sales and typo.
  EXPECT_EQ(tell({questions[1].question, {east, west}, {{4}}}), "");
  EXPECT_EQ(tell({questions[1].question, {east}, {{3}}, {510}}),
            "recovery: every fault has ended, but it still has error 510");
  EXPECT_THAT(tell({questions[1].question, {east}, {{3}}, {190}}), StartsWith("recovery"));
  EXPECT_EQ(tell({questions[2].question, {east}, {{3}}, {190}}), "");
  checker.on_query("unanswered", questions[0].question);
  checker.on_idle({});
  EXPECT_THAT(verdict(), StartsWith("recovery"));
}

TEST_F(Invariants, AQueryThatNeverEndsIsALeakUnlessItsBrokerCrashed) {
  checker.on_mark("east/broker1", {.kind = EventKind::query_begin, .query_id = 1});
  checker.on_mark("east/broker1", {EventKind::node_crash});
  checker.on_idle({{"east/server1", "requests", 0}});
  EXPECT_EQ(verdict(), "");
  checker.on_mark("east/broker1", {.kind = EventKind::query_begin, .query_id = 2});
  checker.on_idle({});
  EXPECT_THAT(verdict(), StartsWith("no-leak"));
  checker.on_stopped({{"west/zk", "watches", 2}});
  EXPECT_THAT(checker.violations().back().evidence, Contains("west/zk: 2 watches"));
}

}  // namespace
}  // namespace cuvee::sim
