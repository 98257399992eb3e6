#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "broker/protocol/segment_metadata.h"
#include "fakes/controller/assignment.h"
#include "fakes/controller/table_rules.h"
#include "test_cluster.h"

namespace cuvee::fakes {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

const std::string table_t = "t_OFFLINE";

Replicas online_on(std::initializer_list<int> servers) {
  Replicas replicas;
  for (const int server : servers) {
    replicas[TestCluster::server_id(server)] = ReplicaState::online;
  }
  return replicas;
}

SegmentMetadata metadata_of(const TestCluster& cluster, const std::string& table,
                            const std::string& segment) {
  return *decode_as<SegmentMetadata>(*cluster.zookeeper.get(cluster.paths.segment(table, segment)));
}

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

TEST(Seeding, PlacesReplicasInTurnAndStartsWithoutRewritingAView) {
  TestCluster cluster(3, {TestCluster::table(table_t, 3, 2)});
  cluster.sim.run_for(5s);

  const NameMap<Replicas> placed = {
      {"t_0", online_on({1, 2})}, {"t_1", online_on({2, 3})}, {"t_2", online_on({3, 1})}};
  EXPECT_EQ(cluster.view(table_t).partitions, placed);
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

TEST(Console, ForwardsQueryAndHeadersToALiveBrokerOrSaysThatThereIsNone) {
  TestCluster cluster(1);
  const HttpResponse forwarded = cluster.sim.run(
      cluster.send({.target = "/sql?sql=SELECT%20%22a%22", .headers = {{"Database", "shop"}}}));
  EXPECT_EQ(json_of(forwarded), Json({{"target", "/query/sql"},
                                      {"body", R"({"sql":"SELECT \"a\""})"},
                                      {"database", "shop"}}));
  EXPECT_EQ(json_of(cluster.call("POST", "/sql", "{"))["exceptions"][0]["errorCode"], 100);

  cluster.node("broker").crash();
  EXPECT_EQ(json_of(cluster.call("POST", "/sql", "{}"))["exceptions"][0]["errorCode"], 420);
}

TEST(LogicalTables, NeedNoSchemaButKeepToOneDatabase) {
  TestCluster cluster(1, {TestCluster::table("shop.t_OFFLINE", 0, 1)});
  Json config = *parse_json(R"({"tableName": "all", "refOfflineTableName": "t_OFFLINE",
    "physicalTableConfigMap": {"t_OFFLINE": {}, "far_OFFLINE": {"multiCluster": true}}})");
  const HttpResponse added = cluster.sim.run(
      cluster.send({"POST", "/logicalTables", {{"Database", "shop"}}, dump_json(config)}));
  EXPECT_THAT(added.body, HasSubstr("Pinot 1.5.1 would want a schema"));
  config = json_of(cluster.call("GET", "/logicalTables/shop.all"));
  EXPECT_TRUE(config["physicalTableConfigMap"].contains("shop.far_OFFLINE"));
  EXPECT_EQ(cluster.call("GET", "/tables/shop.all/schema").body,
            cluster.call("GET", "/schemas/shop.t").body);

  config["physicalTableConfigMap"]["lab.far_OFFLINE"]["multiCluster"] = true;
  EXPECT_EQ(cluster.call("PUT", "/logicalTables/shop.all", dump_json(config)).status, 400);
}

TEST(TableSettings, ThoseThatWouldChangeAnswersAreRefusedByNameUnlessIngested) {
  const DeclaredTable table = TestCluster::table(table_t, 0, 1);
  const auto config_with = [&](const char* settings) {
    Json json = table.config.json;
    json.merge_patch(*parse_json(settings));
    return *TableConfig::from_json(json);
  };
  for (const auto& [name, settings] : std::map<std::string, const char*>{
           {"upsertConfig.mode", R"({"upsertConfig": {"mode": "PARTIAL"}})"},
           {"metadataTTL", R"({"dedupConfig": {"metadataTTL": 60}})"},
           {"Groovy",
            R"({"ingestionConfig": {"filterConfig": {"filterFunction": "Groovy({id}, id) "}}})"},
           {"transformConfigs",
            R"({"ingestionConfig": {"transformConfigs": [{"columnName": "a"}]}})"},
           {"tableSamplers", R"({"tableSamplers": [{"name": "few", "type": "firstN"}]})"},
           {"query.useApproximateFunction", R"({"query": {"useApproximateFunction": true}})"}}) {
    TableConfig config = config_with(settings);
    const Status checked = check_table(config, table.schema);
    ASSERT_FALSE(checked) << name;
    EXPECT_THAT(checked.error().message, HasSubstr(name));
    mark_ingested(config);
    EXPECT_TRUE(check_table(config, table.schema)) << name;
  }
  EXPECT_TRUE(check_table(config_with(R"({"routing": {"instanceSelectorType": "strictReplicaGroup"},
    "upsertConfig": {"mode": "NONE"}, "ingestionConfig": {"transformConfigs": []},
    "tableIndexConfig": {"invertedIndexColumns": ["id"], "aggregateMetrics": false}})"),
                          table.schema));
}

TEST(TableSettings, ThoseOfAFieldAreRefusedWhenATableWouldUseIt) {
  for (const auto& [key, value] : std::map<std::string, Json>{{"transformFunction", "plus(a, 1)"},
                                                              {"virtualColumnProvider", "a.Class"},
                                                              {"allowTrailingZeros", true}}) {
    TestCluster cluster(1);
    const Json field = {{"name", "id"}, {"dataType", "BIG_DECIMAL"}, {key, value}};
    const Json schema = {{"schemaName", "t"}, {"dimensionFieldSpecs", Json::array({field})}};
    ASSERT_EQ(cluster.call("POST", "/schemas", dump_json(schema)).status, 200);
    EXPECT_THAT(cluster.call("POST", "/tables", dump_json(TableConfig::minimal_json(table_t))).body,
                HasSubstr("id." + key));
  }
}

}  // namespace
}  // namespace cuvee::fakes
