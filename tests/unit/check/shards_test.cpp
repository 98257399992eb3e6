#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "story.h"

namespace cuvee::sim {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// The list `both` is east, and west with the weight 2: east owns the multiples of 3.
class ShardInvariants : public testing::Test, public Story {
 protected:
  ShardInvariants() {
    load("east/t_OFFLINE", "t_0", {3, 4});
    load("west/t_OFFLINE", "t_0", {-1, 20});
    set_replicas("west/t_OFFLINE", "t_0", 2);
    wait(1min);
  }

  std::string tell_sum(const std::string& function, const std::string& rest,
                       std::vector<Asked> asked, std::int64_t sum, const std::string& spared = "") {
    const std::string where = rest.substr(rest.find(')') + 1);
    return tell({.question = {"SELECT SUM(n) FROM " + function + "('both', default.t" + rest,
                              "",
                              {{"optimize_skip_unused_shards", "1"}},
                              "SELECT TOTAL(n) FROM \"" + function + "(both, t)\"" + where},
                 .asked = std::move(asked),
                 .rows = {{sum}},
                 .leaves = {{.spared_shards = {spared}}}});
  }

  const Asked east{"east/t_OFFLINE", {"t_0"}};
  const Asked west{"west/t_OFFLINE", {"t_0"}};
  const Asked west_again{"west/t_OFFLINE", {"t_0"}, "server2"};
};

TEST_F(ShardInvariants, ClusterReadsEachSegmentOfEachShardOnce) {
  EXPECT_EQ(tell_sum("cluster", ") WHERE _shard_num = 2", {east, west}, 19), "");
  EXPECT_EQ(checker.counts().by_rows, 1);
  EXPECT_THAT(tell_sum("cluster", ")", {east, west}, 7), HasSubstr("its rows are wrong"));
  EXPECT_THAT(tell_sum("cluster", ")", {east}, 7), HasSubstr("lacks segment t_0 of west"));
  EXPECT_THAT(tell_sum("cluster", ")", {east, west, west_again}, 45), StartsWith("counted-once"));
}

TEST_F(ShardInvariants, ClusterAllReplicasReadsEachReplicaOnce) {
  const std::string all = "clusterAllReplicas";
  EXPECT_EQ(tell_sum(all, ")", {east, west, west_again}, 45), "");
  EXPECT_THAT(tell_sum(all, ")", {east, west}, 26), HasSubstr("lacks segment t_0 of west"));
  EXPECT_THAT(tell_sum(all, ")", {east, west, west}, 45), StartsWith("counted-once"));
}

TEST_F(ShardInvariants, AShardThatIsSkippedMayHoldOnlyRowsThatDisobeyTheKey) {
  EXPECT_EQ(tell_sum("cluster", ", n) WHERE n = 4", {west}, 0, "east"), "");
  EXPECT_THAT(tell_sum("cluster", ", n) WHERE n = 3", {west}, 0, "east"),
              HasSubstr("rows are wrong"));
  EXPECT_THAT(tell_sum("cluster", ", n) WHERE n = -1", {east}, 0, "west"),
              HasSubstr("rows are wrong"));
}

TEST_F(ShardInvariants, AKeyThatIsAnExpressionIsComputedForEachRow) {
  EXPECT_EQ(tell_sum("cluster", ", n + 2) WHERE n = 3", {west}, 0, "east"), "");
  EXPECT_THAT(tell_sum("cluster", ", n + 2) WHERE n = 4", {west}, 0, "east"),
              HasSubstr("rows are wrong"));
}

TEST_F(ShardInvariants, OnlyAShardingKeySparesAShard) {
  EXPECT_THAT(tell_sum("cluster", ") WHERE n = 5", {west}, 0, "east"),
              HasSubstr("spares shard east without a sharding key"));
  EXPECT_THAT(tell_sum("cluster", ", n) WHERE n = 5", {west}, 0), HasSubstr("lacks segment t_0"));
}

TEST_F(ShardInvariants, AReadingThatSkipsEveryShardMayLackOnlyRowsThatDisobeyTheKey) {
  load("east/u_OFFLINE", "u_0", {3});
  wait(1min);
  const auto join = [&](std::int64_t count) {
    const auto over = [](const std::string& table) {
      return "WITH w AS (SELECT n FROM " + table + ") SELECT COUNT(*) FROM w a JOIN w b USING (n)";
    };
    return tell(
        {.question = {over("cluster(both, default.u, n)"),
                      "",
                      {{"optimize_skip_unused_shards", "1"}, {"useMultistageEngine", "true"}},
                      over(R"x("cluster(both, u)")x")},
         .asked = {{.table = "east/u_OFFLINE", .segments = {"u_0"}, .leaf = "0:cluster(both, u)"}},
         .rows = {{count}},
         .leaves = {{0, 0, "cluster(both, u)", {}, {"west"}},
                    {0, 1, "cluster(both, u)", {}, {"east", "west"}}}});
  };
  EXPECT_EQ(join(1), "");
  EXPECT_THAT(join(0), HasSubstr("rows are wrong"));
  load("east/u_OFFLINE", "u_0", {4});
  wait(1min);
  EXPECT_EQ(join(0), "");
  EXPECT_EQ(checker.counts().skipped_by_name()["readings-differ"], 1);
}

TEST_F(ShardInvariants, ACallReachesOnlyItsListAndItsTable) {
  EXPECT_THAT(tell({.question = {"SELECT SUM(n) FROM cluster(default, t)"}, .asked = {east, west}}),
              StartsWith("isolation"));
  EXPECT_THAT(tell_sum("cluster", ")", {east, west, {"west/w_OFFLINE", {"w_0"}}}, 34),
              StartsWith("isolation"));
}

}  // namespace
}  // namespace cuvee::sim
