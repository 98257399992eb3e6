#include <gmock/gmock.h>

#include "../zookeeper/hosted_ensemble.h"
#include "broker/catalog/cluster_watcher.h"
#include "broker/helix/cluster_paths.h"
#include "sim/kernel/simulation.h"

namespace cuvee {
namespace {

class WatchedCluster : public testing::Test {
 protected:
  WatchedCluster() {
    add_table("a_OFFLINE");
    add_table("shop.b_OFFLINE");
  }

  template <class Model>
  void write(const std::string& path, const Model& model) {
    zk.write(path, encode_record(model.to_record()));
  }
  static ResourceState state_with(const std::vector<std::string>& segments,
                                  ReplicaState state = ReplicaState::online) {
    ResourceState resource{.resource = "t"};
    for (const std::string& segment : segments) {
      resource.partitions[segment]["Server_s_1"] = state;
    }
    return resource;
  }
  void add_table(const std::string& name) {
    const std::string raw(raw_table_name(name));
    const Schema schema{.name = raw, .fields = {{.name = "x"}}};
    write(paths.schema(raw), SchemaRecord{raw, to_json_text(schema)});
    write(paths.table_config(name), *TableConfig::from_json(TableConfig::minimal_json(name)));
    write(paths.segment(name, "s0"), SegmentMetadata{.name = "s0", .total_docs = 7});
    write(paths.ideal_state(name), state_with({"s0"}));
    write(paths.external_view(name), state_with({"s0"}));
  }
  void replace_s0_by_s1(LineageState state) {
    write(paths.lineage("a_OFFLINE"), Lineage{"a_OFFLINE", {{"id", {{"s0"}, {"s1"}, state}}}});
  }

  TableSnapshotPtr table(std::string_view name = "a_OFFLINE") {
    return watcher.snapshot()->tables.find(name);
  }
  /// The table, once what has been written has had time to arrive.
  TableSnapshotPtr settled(std::string_view name = "a_OFFLINE") {
    sim.run_for(1s);
    return table(name);
  }
  bool is_flagged_within(Duration limit) {
    return sim.run_until([this] { return !watcher.is_available(); }, limit);
  }

  sim::Simulation sim{11};
  HostedEnsemble zk{sim, 1};
  ClusterPaths paths{"west"};
  ZkSession session{sim.client(), {.address = zk.address}};
  ClusterWatcher watcher{session, "west", {}, 5000};
};

TEST_F(WatchedCluster, IsUnavailableUntilItHasEveryKindOfRecord) {
  const auto server = InstanceConfig::create(InstanceType::server, {"s", 1});
  write(paths.instance_config(server.id), server);
  write(paths.logical_table("all"),
        LogicalTableConfig{.name = "all", .members = {{"a_OFFLINE", {true}}}});
  write(paths.database_config("shop"), DatabaseConfig{"shop", {.queries_per_second = 5}});
  write(paths.external_view(broker_resource), state_with({"all"}));
  zk.write(paths.cluster_config(), encode_record({.id = "west", .simple_fields = {{"k", "v"}}}));
  EXPECT_FALSE(watcher.is_available());
  ASSERT_TRUE(sim.run_until([this] { return watcher.is_available(); }, 1s));

  const ClusterSnapshot& cluster = *watcher.snapshot();
  EXPECT_EQ(cluster.tables.all().size(), 2);
  const TableSnapshotPtr b = cluster.tables.find_ignoring_case("SHOP.B_offline");
  EXPECT_EQ(b->problem, "");
  EXPECT_EQ(b->summary_of("s0").rows, 7);
  EXPECT_NE(b->schema->find("x"), nullptr);
  EXPECT_TRUE(b->new_segments.empty());
  EXPECT_TRUE(cluster.logical_tables.find("all")->config.members.at("a_OFFLINE").multi_cluster);
  EXPECT_EQ(cluster.instances.find("Server_s_1")->address.port, 1);
  EXPECT_EQ(cluster.databases.find("shop")->quota.queries_per_second, 5);
  EXPECT_TRUE(cluster.brokers->partitions.contains("all"));
  EXPECT_EQ(cluster.config->at("k"), "v");
}

TEST_F(WatchedCluster, AChangeTouchesOnlyItsOwnRecordAndNoEarlierSnapshot) {
  const TableSnapshotPtr a = settled();
  const ClusterSnapshotPtr before = watcher.snapshot();
  write(paths.segment("a_OFFLINE", "s0"), SegmentMetadata{.name = "s0", .total_docs = 8});
  EXPECT_EQ(settled()->summary_of("s0").rows, 8);
  EXPECT_EQ(table()->ideal_state, a->ideal_state);
  EXPECT_EQ(table("shop.b_OFFLINE"), before->tables.find("shop.b_OFFLINE"));

  zk.remove(paths.ideal_state("a_OFFLINE"));
  EXPECT_EQ(settled(), nullptr);
  EXPECT_EQ(before->tables.find("a_OFFLINE"), a);
}

TEST_F(WatchedCluster, ABreakUnderTwoThirdsOfTheTimeoutIsNeverFlagged) {
  for (Duration phase = 1s; phase < 12s; phase += 370ms) {
    sim.run_for(phase);
    zk.set_silent(true);
    EXPECT_FALSE(is_flagged_within(19'990ms));
    zk.set_silent(false);
    EXPECT_FALSE(is_flagged_within(5s));
    zk.expire("client");
    EXPECT_FALSE(is_flagged_within(5s));
  }
}

TEST_F(WatchedCluster, SilenceForTheTimeoutIsFlaggedUntilTheStateHasBeenReadAgain) {
  for (const Duration outage : {Duration(31s), Duration(77s), Duration(3h)}) {
    const TableSnapshotPtr last = settled();
    zk.set_silent(true);
    EXPECT_TRUE(is_flagged_within(30s));
    const std::string added = fmt::format("t{}_OFFLINE", to_milliseconds(outage));
    add_table(added);
    sim.run_for(outage - 30s);
    EXPECT_EQ(table(), last);
    zk.set_silent(false);
    ASSERT_TRUE(sim.run_until([this] { return watcher.is_available(); }, 15s));
    ASSERT_NE(table(added), nullptr);
  }
}

TEST_F(WatchedCluster, AClusterThatVanishesWithItsZooKeepersDataIsNotTakenAsEmpty) {
  const TableSnapshotPtr last = settled();
  zk.member(0).crash();
  zk.remove(paths.root());
  EXPECT_TRUE(zk.member(0).start());
  EXPECT_TRUE(is_flagged_within(35s));
  EXPECT_EQ(table(), last);
  add_table("c_OFFLINE");
  EXPECT_NE(settled("c_OFFLINE"), nullptr);
  EXPECT_EQ(table(), nullptr);
  EXPECT_TRUE(watcher.is_available());
}

TEST_F(WatchedCluster, ASegmentIsNeverPublishedWithoutTheLineageThatHidesIt) {
  settled();
  // The first lineage takes three round trips to find, and the ideal state only one.
  replace_s0_by_s1(LineageState::in_progress);
  write(paths.ideal_state("a_OFFLINE"), state_with({"s0", "s1"}));
  ASSERT_TRUE(sim.run_until([this] { return table()->ideal_state->size() == 2; }, 1s));
  EXPECT_THAT(table()->lineage->hidden_segments(), testing::ElementsAre("s1"));
}

TEST_F(WatchedCluster, ABrokenRecordFlagsItsOwnTableUntilItIsMended) {
  const std::string a = "a_OFFLINE";
  for (const std::string& path :
       {paths.ideal_state(a), paths.external_view(a), paths.schema("a"), paths.table_config(a),
        paths.segment(a, "s0"), paths.lineage(a)}) {
    zk.write(path, "{not json");
    EXPECT_THAT(settled()->problem, testing::HasSubstr(path));
    EXPECT_EQ(table("shop.b_OFFLINE")->problem, "");
    EXPECT_TRUE(watcher.is_available());
    zk.remove(path);
    add_table(a);
    EXPECT_EQ(settled()->problem, "");
  }
}

TEST_F(WatchedCluster, ATableThatNeverSettlesIsFlaggedAndHoldsUpNoOther) {
  settled();
  // Two records change in turn, so that one is always being read again when the other arrives.
  for (int turn = 0; turn < 2'100; ++turn) {
    const std::string path =
        turn % 2 == 0 ? paths.segment("a_OFFLINE", "s0") : paths.external_view("a_OFFLINE");
    zk.write(path, *zk.get(path));
    sim.run_for(15ms);
    if (turn == 10) {
      zk.remove(paths.ideal_state("shop.b_OFFLINE"));
    } else if (turn == 20) {
      EXPECT_EQ(table("shop.b_OFFLINE"), nullptr);
      EXPECT_EQ(table()->problem, "");
    }
  }
  EXPECT_THAT(table()->problem, testing::HasSubstr("faster than they can be read"));
  EXPECT_EQ(settled()->problem, "");
}

TEST_F(WatchedCluster, ASegmentIsNewFromWhenItIsSeenAddedUntilItIsOnlineFailsOrAges) {
  settled();
  write(paths.ideal_state("a_OFFLINE"), state_with({"s0", "s1", "on", "bad", "slow"}));
  const auto is_new = [this](const char* segment) { return settled()->is_new(segment, sim.now()); };
  EXPECT_EQ(settled()->new_segments.size(), 4);

  write(paths.external_view("a_OFFLINE"), state_with({"on"}));
  EXPECT_FALSE(is_new("on"));
  write(paths.external_view("a_OFFLINE"), state_with({"bad"}, ReplicaState::error));
  EXPECT_FALSE(is_new("on"));
  EXPECT_FALSE(is_new("bad"));
  replace_s0_by_s1(LineageState::completed);
  EXPECT_FALSE(is_new("s1"));
  EXPECT_TRUE(is_new("slow"));
  sim.run_for(5min);
  EXPECT_FALSE(is_new("slow"));
}

TEST_F(WatchedCluster, ASegmentAddedDuringAnOutageIsNotNew) {
  settled();
  zk.set_silent(true);
  write(paths.ideal_state("a_OFFLINE"), state_with({"s0", "s1"}));
  sim.run_for(1min);
  zk.set_silent(false);
  EXPECT_EQ(settled()->ideal_state->size(), 2);
  EXPECT_TRUE(table()->new_segments.empty());
}

TEST_F(WatchedCluster, MetadataIsFollowedThroughItsAbsenceAndAcrossSessions) {
  settled();
  write(paths.ideal_state("a_OFFLINE"), state_with({"no/znode", "s0", "s1"}));
  EXPECT_EQ(settled()->summary_of("s1").rows, std::nullopt);
  write(paths.segment("a_OFFLINE", "s1"), SegmentMetadata{.name = "s1", .total_docs = 1});
  EXPECT_EQ(settled()->summary_of("s1").rows, 1);
  zk.expire("client");
  zk.remove(paths.segment("a_OFFLINE", "s0"));
  sim.run_for(5s);
  write(paths.segment("a_OFFLINE", "s1"), SegmentMetadata{.name = "s1", .total_docs = 2});
  EXPECT_EQ(settled()->summary_of("s1").rows, 2);
  EXPECT_EQ(table()->summary_of("s0").rows, std::nullopt);
  EXPECT_EQ(table()->problem, "");
}

/// Its table's paths add up to more than ZooKeeper takes in one request.
class LargeCluster : public WatchedCluster {
 protected:
  static constexpr std::size_t segment_count = 5100;

  LargeCluster() {
    for (std::size_t index = 0; index < segment_count; ++index) {
      names.push_back(fmt::format("{:s>200}", index));
      set_rows(names.back(), 1);
    }
    write(paths.ideal_state("a_OFFLINE"), state_with(names));
    write(paths.external_view("a_OFFLINE"), state_with(names));
    sim.run_for(5s);
  }
  void set_rows(const std::string& segment, std::int64_t rows) {
    write(paths.segment("a_OFFLINE", segment),
          SegmentMetadata{.name = segment, .total_docs = rows});
  }
  bool follows_metadata() {
    sim.run_for(5s);
    EXPECT_EQ(table()->problem, "");
    return table()->summary_of(names.back()).rows == 1;
  }

  std::vector<std::string> names;
};

TEST_F(LargeCluster, FollowsMetadataOnlyWhileRoutesNeedIt) {
  EXPECT_FALSE(follows_metadata());
  EXPECT_LT(zk.watch_count(), 50);

  add_table("a_REALTIME");
  EXPECT_TRUE(follows_metadata());
  zk.remove(paths.ideal_state("a_REALTIME"));
  EXPECT_FALSE(follows_metadata());

  write(paths.logical_table("all"),
        LogicalTableConfig{.name = "all",
                           .members = {{"a_OFFLINE", {true}}, {"elsewhere_REALTIME", {true}}}});
  EXPECT_TRUE(follows_metadata());
  zk.remove(paths.logical_table("all"));
  EXPECT_FALSE(follows_metadata());

  watcher.need_segment_times({"a_OFFLINE"});
  EXPECT_TRUE(follows_metadata());
  watcher.need_segment_times({});
  EXPECT_FALSE(follows_metadata());

  Json config = TableConfig::minimal_json("a_OFFLINE");
  config["routing"]["segmentPrunerTypes"] = {"time"};
  write(paths.table_config("a_OFFLINE"), *TableConfig::from_json(config));
  EXPECT_TRUE(follows_metadata());
}

TEST_F(LargeCluster, KeepsItsSessionAndHearsOfARefreshAcrossALostConnection) {
  watcher.need_segment_times({"a_OFFLINE"});
  ASSERT_TRUE(follows_metadata());
  const std::int64_t id = session.id();
  zk.member(0).crash();
  set_rows(names[9], 2);
  EXPECT_TRUE(zk.member(0).start());
  EXPECT_FALSE(is_flagged_within(1min));
  EXPECT_EQ(session.id(), id);
  EXPECT_EQ(table()->summary_of(names[9]).rows, 2);
  set_rows(names[0], 3);
  EXPECT_EQ(settled()->summary_of(names[0]).rows, 3);
}

TEST(SegmentStates, TakesSegmentsInAnyOrderAndTheLastOfAName) {
  const SegmentStates states = *SegmentStates::decode(
      R"({"id":"t","mapFields":{"b":{"x":"ERROR"},"a":{"y":"ONLINE"},"b":{"y":"CONSUMING"}}})");
  ASSERT_EQ(states.size(), 2);
  EXPECT_EQ(states.name(0), "a");
  EXPECT_EQ(states.state_of("b", "y"), ReplicaState::consuming);
  EXPECT_EQ(states.state_of("b", "x"), ReplicaState::offline);
  EXPECT_FALSE(SegmentStates::decode(R"({"id":"t","mapFields":{"a":{"x":"ONLIME"}}})"));
}

}  // namespace
}  // namespace cuvee
