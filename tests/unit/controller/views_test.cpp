#include <gmock/gmock.h>

#include "test_cluster.h"

namespace cuvee::fakes {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Seeding, PlacesReplicasInTurnAndStartsWithoutRewritingAView) {
  TestCluster cluster(3, {TestCluster::table(table_t, 3, 2)});
  cluster.sim.run_for(5s);

  const NameMap<Replicas> placed = {
      {"t_0", online_on({1, 2})}, {"t_1", online_on({2, 3})}, {"t_2", online_on({3, 1})}};
  EXPECT_EQ(cluster.view(table_t).partitions, placed);
  EXPECT_EQ(cluster.zookeeper.stat(cluster.paths.external_view(table_t))->version, 0);
}

TEST(Seeding, KeepsItsNotesOnPartitionsOutOfTheView) {
  DeclaredTable table = TestCluster::table(table_t, 2, 1);
  table.config.json["dedupConfig"]["dedupEnabled"] = true;
  table.config = *TableConfig::from_json(table.config.json);
  table.schema.primary_key = {"id"};
  TestCluster cluster(2, {table});
  cluster.sim.run_for(5s);

  EXPECT_EQ(cluster.view(table_t).partitions["t_1"], online_on({1}));
  EXPECT_EQ(cluster.zookeeper.stat(cluster.paths.external_view(table_t))->version, 0);
}

TEST(Seeding, GivesTheTimeRangeInMilliseconds) {
  DeclaredTable table = TestCluster::table(table_t, 0, 1);
  table.config = *TableConfig::from_json(TableConfig::minimal_json(table_t, 1, "id"));
  table.schema.fields[0].kind = FieldKind::date_time;
  table.schema.fields[0].format = "1:DAYS:SIMPLE_DATE_FORMAT:yyyyMMdd";
  table.schema.fields[0].granularity = "1:DAYS";
  table.segments.emplace_back(
      "t_0", Batch{{"id"}, {Column::of_integers(Type::int32, {20240102, 20240103, 20240101})}});
  const TestCluster cluster(1, {table});

  const SegmentMetadata metadata = metadata_of(cluster, table_t, "t_0");
  EXPECT_EQ(metadata.start_time_ms, 1704067200000);
  EXPECT_EQ(metadata.end_time_ms, 1704240000000);
  EXPECT_EQ(metadata.total_docs, 3);
}

TEST(Views, ACrashedServerLeavesOnlyWhenItsSessionExpires) {
  TestCluster cluster(2, {TestCluster::table(table_t, 1, 2)});
  cluster.node("server1").crash();
  cluster.sim.run_for(15s);
  EXPECT_EQ(cluster.view(table_t).partitions["t_0"], online_on({1, 2}));
  cluster.sim.run_for(20s);
  EXPECT_EQ(cluster.view(table_t).partitions["t_0"], online_on({2}));

  cluster.start("server1");
  EXPECT_TRUE(cluster.converges(table_t, 2s));
}

TEST(Views, StandStillWithoutAControllerAndCatchUpWithIt) {
  TestCluster cluster(2, {TestCluster::table(table_t, 1, 2)});
  cluster.node("controller").crash();
  cluster.sim.run(cluster.node("server1").stop());
  cluster.sim.run_for(40s);
  EXPECT_EQ(cluster.view(table_t).partitions["t_0"], online_on({1, 2}));

  cluster.start("controller");
  cluster.sim.run_for(2s);
  EXPECT_EQ(cluster.view(table_t).partitions["t_0"], online_on({2}));
}

TEST(Views, ABrokenIdealStateHarmsNoOtherTableAndADeletedTableLeavesNothing) {
  TestCluster cluster(1,
                      {TestCluster::table(table_t, 1, 1), TestCluster::table("u_OFFLINE", 1, 1)});
  ASSERT_TRUE(cluster.zookeeper.put(cluster.paths.ideal_state(table_t), "{broken"));
  EXPECT_EQ(cluster.upload("u", "u_1", {1}).status, 200);
  EXPECT_TRUE(cluster.converges("u_OFFLINE"));
  EXPECT_EQ(cluster.view(table_t).partitions.size(), 1);
  EXPECT_THAT(cluster.upload("t", "t_1", {1}).body, HasSubstr("IDEALSTATES/t_OFFLINE"));

  EXPECT_EQ(cluster.call("DELETE", "/tables/t").status, 200);
  cluster.sim.run_for(1s);
  EXPECT_THAT(cluster.zookeeper.children(cluster.paths.external_view()),
              ElementsAre("brokerResource", "u_OFFLINE"));
  EXPECT_EQ(cluster.disk->segments.size(), 2);
}

TEST(Participant, ABrokerJoinsExistingTablesAndRegistersAgainAfterAnExpiry) {
  TestCluster cluster(1, {TestCluster::table(table_t, 1, 1)});
  const std::string id = "Broker_broker_8099";
  const std::vector<std::string> sessions =
      cluster.zookeeper.children(cluster.paths.current_state(id));
  ASSERT_EQ(cluster.zookeeper.expire("broker"), 1);
  ASSERT_TRUE(cluster.zookeeper.put(cluster.paths.messages(id) + "/m1", "{}"));
  cluster.sim.run_for(3s);

  EXPECT_EQ(cluster.view("brokerResource").state_of(table_t, id), ReplicaState::online);
  EXPECT_THAT(cluster.zookeeper.children(cluster.paths.current_state(id)),
              ElementsAre(testing::Ne(sessions.at(0))));
  EXPECT_THAT(cluster.zookeeper.children(cluster.paths.messages(id)), ElementsAre());
}

TEST(Participant, ABrokerJoinsANewTableThatWasMadeWithoutIt) {
  TestCluster cluster(1, {TestCluster::table(table_t, 1, 1)});
  ResourceState brokers = ResourceState::create("brokerResource", 0);
  for (int change = 0; change < 2; ++change) {
    ASSERT_TRUE(cluster.zookeeper.put(cluster.paths.ideal_state("brokerResource"),
                                      encode_record(brokers.to_record())));
    cluster.sim.run_for(1s);
    brokers.partitions[table_t] = {};
  }
  EXPECT_EQ(cluster.view("brokerResource").state_of(table_t, "Broker_broker_8099"),
            ReplicaState::online);
}

}  // namespace
}  // namespace cuvee::fakes
