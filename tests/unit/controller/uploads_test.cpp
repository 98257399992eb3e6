#include <gmock/gmock.h>

#include <set>

#include "test_cluster.h"

namespace cuvee::fakes {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

std::string start_replacing(TestCluster& cluster, const std::string& from, const std::string& to) {
  const HttpResponse started =
      cluster.call("POST", "/segments/t/startReplaceSegments?type=OFFLINE&forceCleanup=true",
                   dump_json({{"segmentsFrom", {from}}, {"segmentsTo", {to}}}));
  EXPECT_EQ(started.status, 200) << started.body;
  return "/segments/t/endReplaceSegments?type=OFFLINE&segmentLineageEntryId=" +
         json_of(started).value("segmentLineageEntryId", "");
}

Task<> send_and_note(TestCluster& cluster, HttpRequest request, std::vector<int>& statuses) {
  statuses.push_back((co_await cluster.send(std::move(request))).status);
}

TEST(Uploads, ARefreshKeepsThePlaceAndDropsTheOldBlob) {
  TestCluster cluster(2, {TestCluster::table("db.t_REALTIME", 2, 1)});
  const SegmentMetadata before = metadata_of(cluster, "db.t_REALTIME", "db.t_1");
  ASSERT_EQ(cluster.upload("db.t_REALTIME", "db.t_1", {7, 8}).status, 200);

  const SegmentMetadata after = metadata_of(cluster, "db.t_REALTIME", "db.t_1");
  EXPECT_EQ(after.total_docs, 2);
  EXPECT_NE(after.crc, before.crc);
  EXPECT_EQ(after.push_time_ms, before.push_time_ms);
  EXPECT_EQ(cluster.ideal("db.t_REALTIME").partitions["db.t_1"], online_on({2}));
  EXPECT_EQ(cluster.disk->segments.size(), 2);
  EXPECT_EQ(segment_crc(cluster.call("GET", "/segments/db.t/db.t_1").body), after.crc);
}

TEST(Uploads, ManyAtOnceAllArrive) {
  TestCluster cluster(2, {TestCluster::table(table_t, 0, 1)});
  std::vector<int> statuses;
  Scope uploads(cluster.sim.client());
  for (int index = 0; index < 20; ++index) {
    HttpRequest request{.method = "POST", .target = "/ingestFromFile?tableNameWithType=t_OFFLINE"};
    attach_upload(request, "id\n1\n");
    uploads.spawn(send_and_note(cluster, request, statuses));
  }
  cluster.sim.run_for(10s);
  EXPECT_EQ(statuses, std::vector(20, 200));
  EXPECT_EQ(cluster.view(table_t).partitions.size(), 20);
}

TEST(Uploads, BadNamesAndBadBytesAreRefusedAndStoreNothing) {
  TestCluster cluster(1, {TestCluster::table(table_t, 0, 1)});
  for (const char* name : {"", "..", "a/b", "a,b", "a\nb"}) {
    EXPECT_EQ(cluster.upload("t", name, {1}).status, 400) << name;
  }
  EXPECT_EQ(cluster.upload("t/x", "s", {1}).status, 400);
  EXPECT_EQ(cluster.call("POST", "/v2/segments?tableName=t&segmentName=s", "junk").status, 400);
  EXPECT_THAT(
      cluster.call("POST", "/ingestFromFile?tableNameWithType=t_OFFLINE", "id\n1\nx\n").body,
      HasSubstr("line 3"));
  EXPECT_TRUE(cluster.disk->segments.empty());
  EXPECT_TRUE(cluster.ideal(table_t).partitions.empty());
}

TEST(Uploads, ACrashOrExpiryAtAnyMomentLoadsASegmentWholeOrNotAtAll) {
  std::set<std::size_t> outcomes;
  for (int moment = 0; moment < 40; ++moment) {
    TestCluster cluster(1, {TestCluster::table(table_t, 0, 1)}, moment);
    std::vector<int> statuses;
    Scope upload(cluster.sim.client());
    upload.spawn(send_and_note(cluster, TestCluster::upload_request("t", "s", {1}), statuses));
    cluster.sim.run_for(moment * 1ms);
    if (moment % 2 == 0) {
      cluster.node("controller").crash();
      cluster.start("controller");
    } else {
      cluster.zookeeper.expire("controller");
    }
    cluster.sim.run_for(8s);

    const std::size_t loaded = cluster.zookeeper.children(cluster.paths.segment(table_t)).size();
    ASSERT_EQ(statuses.size(), 1) << moment;
    EXPECT_TRUE(statuses[0] != 200 || loaded == 1) << moment;
    EXPECT_EQ(cluster.view(table_t).partitions.size(), loaded) << moment;
    EXPECT_TRUE(cluster.converges(table_t)) << moment;
    outcomes.insert(loaded);
  }
  EXPECT_THAT(outcomes, ElementsAre(0, 1));
}

TEST(Replacement, DeletesTheOldSegmentAfterAMinuteAlsoAcrossARestart) {
  TestCluster cluster(1, {TestCluster::table(table_t, 1, 1)});
  const std::string end = start_replacing(cluster, "t_0", "merged");
  ASSERT_EQ(cluster.upload("t", "merged", {1}).status, 200);
  ASSERT_EQ(cluster.call("POST", end).status, 200);
  EXPECT_EQ(cluster.view(table_t).partitions["merged"], online_on({1}));
  EXPECT_EQ(cluster.upload("t", "t_0", {2}).status, 409);

  cluster.node("controller").crash();
  cluster.start("controller");
  cluster.sim.run_for(55s);
  EXPECT_THAT(cluster.ideal(table_t).partitions, ElementsAre(Key("merged"), Key("t_0")));
  cluster.sim.run_for(10s);
  EXPECT_THAT(cluster.ideal(table_t).partitions, ElementsAre(Key("merged")));
  EXPECT_EQ(cluster.disk->segments.size(), 1);

  // The name is free again, and what takes it is neither hidden nor cleaned away.
  ASSERT_EQ(cluster.upload("t", "t_0", {2}).status, 200);
  cluster.sim.run_for(3min);
  EXPECT_THAT(cluster.view(table_t).partitions, ElementsAre(Key("merged"), Key("t_0")));
  EXPECT_TRUE(
      json_of(cluster.call("GET", "/segments/t_OFFLINE/lineage"))["lineageEntries"].empty());
}

TEST(Replacement, IsNotCompletedWhileNobodyServesTheNewSegmentAndCanBeBegunAgain) {
  TestCluster cluster(1, {TestCluster::table(table_t, 1, 1)});
  cluster.sim.run(cluster.node("server1").stop());
  std::string end = start_replacing(cluster, "t_0", "merged");
  ASSERT_EQ(cluster.upload("t", "merged", {1}).status, 200);
  EXPECT_THAT(cluster.call("POST", end).body, HasSubstr("did not come online"));

  cluster.start("server1");
  end = start_replacing(cluster, "t_0", "merged");
  ASSERT_EQ(cluster.upload("t", "merged", {1}).status, 200);
  ASSERT_EQ(cluster.call("POST", end).status, 200);
  cluster.sim.run_for(3min);
  EXPECT_THAT(cluster.view(table_t).partitions, ElementsAre(Key("merged")));
}

TEST(Outage, GivesA503WithinFiveSecondsAndEndsByItself) {
  TestCluster cluster(1, {TestCluster::table(table_t, 1, 1)});
  cluster.node("zk").pause();
  const Instant asked = cluster.sim.now();
  const HttpResponse response = cluster.upload("t", "s", {1});
  EXPECT_EQ(response.status, 503);
  EXPECT_THAT(response.body, HasSubstr("ZooKeeper of cluster 'east' is unavailable"));
  EXPECT_LT(cluster.sim.now() - asked, 5s);

  cluster.sim.run_for(2min);
  cluster.node("zk").resume();
  cluster.sim.run_for(10s);
  EXPECT_EQ(cluster.upload("t", "s", {1}).status, 200);
  EXPECT_TRUE(cluster.converges(table_t));
}

TEST(Outage, ALaggingZooKeeperSlowsAnUploadButDoesNotFailIt) {
  TestCluster cluster(1, {TestCluster::table(table_t, 1, 1)});
  cluster.sim.run_for(1s);
  cluster.zookeeper.set_lag("controller", 6s);
  EXPECT_EQ(cluster.upload("t", "s", {1}).status, 200);
  EXPECT_TRUE(cluster.converges(table_t, 30s));
}

}  // namespace
}  // namespace cuvee::fakes
