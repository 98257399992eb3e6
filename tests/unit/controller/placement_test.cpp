#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "test_cluster.h"

namespace cuvee::fakes {
namespace {

TEST(Rebalance, NeverDropsTheLastServingReplicaWheneverTheControllerCrashes) {
  const std::string move = fmt::format("/tables/t/rebalance?type=OFFLINE&replicas=2&servers={},{}",
                                       TestCluster::server_id(2), TestCluster::server_id(3));
  for (int moment = 0; moment < 10; ++moment) {
    TestCluster cluster(3, {TestCluster::table(table_t, 3, 1)}, moment);
    ASSERT_EQ(cluster.call("POST", move).status, 200);
    for (int step = 0; step < 150; ++step) {
      if (step == moment * 2) {
        cluster.node("controller").crash();
        cluster.start("controller");
      }
      cluster.sim.run_for(20ms);
      const ResourceState view = cluster.view(table_t);
      for (const auto& [segment, replicas] : cluster.ideal(table_t).partitions) {
        ASSERT_TRUE(std::ranges::any_of(replicas, [&](const auto& replica) {
          return is_serving(view.state_of(segment, replica.first));
        })) << segment;
      }
    }
    ASSERT_TRUE(cluster.converges(table_t));
    EXPECT_EQ(cluster.view(table_t).partitions["t_0"], online_on({2, 3}));
  }
}

TEST(Rebalance, ToADeadServerWaitsForIt) {
  TestCluster cluster(2, {TestCluster::table(table_t, 1, 1)});
  cluster.node("server2").crash();
  const std::string move = "/tables/t/rebalance?type=OFFLINE&servers=";
  EXPECT_EQ(cluster.call("POST", move + "nobody").status, 400);
  ASSERT_EQ(cluster.call("POST", move + TestCluster::server_id(2)).status, 200);
  cluster.sim.run_for(1min);
  EXPECT_EQ(cluster.view(table_t).partitions["t_0"], online_on({1}));

  cluster.start("server2");
  ASSERT_TRUE(cluster.converges(table_t));
  EXPECT_EQ(cluster.view(table_t).partitions["t_0"], online_on({2}));
}

TEST(Tenants, SegmentsGoOnlyToTheServersOfTheTablesTenant) {
  TestCluster cluster(2, {TestCluster::table(table_t, 0, 1)});
  cluster.call("PUT", "/instances/" + TestCluster::server_id(2) + "/updateTags?tags=gold_OFFLINE");
  cluster.node("server2").crash();
  cluster.start("server2");
  cluster.sim.run_for(2s);
  Json config = TableConfig::minimal_json(table_t);
  config["tenants"]["server"] = "gold";
  ASSERT_EQ(cluster.call("PUT", "/tables/t", dump_json(config)).status, 200);
  ASSERT_EQ(cluster.upload("t", "s", {1}).status, 200);
  EXPECT_EQ(cluster.ideal(table_t).partitions["s"], online_on({2}));
}

}  // namespace
}  // namespace cuvee::fakes
