#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "broker/helix/instance.h"
#include "broker/helix/table_config.h"
#include "broker/wire/request.h"
#include "story.h"

namespace cuvee::sim {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// A broker that counts the table `e` on east/server1 as it should, unless a test says otherwise.
class ConfiguredBroker : public testing::Test, public Story {
 protected:
  ConfiguredBroker() { restart_with({}); }

  void restart_with(StringMap keys) {
    keys["pinot.cluster.name"] = "east";
    write("east", "CONFIGS/CLUSTER/east", {.id = "east", .simple_fields = std::move(keys)});
    wait(5s);
    checker.on_mark(broker, {EventKind::node_start});
    checker.on_mark(broker, {EventKind::broker_ready});
    wait(5s);
  }

  void configure_table(const Json& keys) {
    Json config = TableConfig::minimal_json("e_OFFLINE", 1, "n");
    config.update(keys);
    write("east", "PROPERTYSTORE/CONFIGS/TABLE/e_OFFLINE",
          TableConfig::from_json(config)->to_record());
    wait(5s);
  }

  /// Gives the first violation of that invariant. `request` and `response` are what the broker
  /// does.
  std::string ask(const std::string& invariant, const std::string& sql = "SELECT COUNT(*) FROM e") {
    const std::string id = std::to_string(++last_id);
    checker.on_query(id, {.sql = sql, .node = broker});
    checker.on_mark(broker, {.kind = EventKind::query_begin, .query_id = last_id, .tag = id});
    request.request_id = last_id;
    request.correlation_id = request.query.options["cuveeQueryId"] = id;
    checker.on_request_bytes(1, broker, server, story_frame(encode_request(request)));
    DataTable reply{.rows = response.rows};
    reply.metadata.numbers = {{MetadataKey::request_id, last_id},
                              {MetadataKey::segments_queried, 2},
                              {MetadataKey::total_docs, 3}};
    checker.on_reply_bytes(1, story_frame(*encode_data_table(reply)));
    checker.on_claim(broker, LeafClaim{last_id, 0, "e"});
    checker.on_claim(broker, MergeClaim{last_id, 0, last_id});
    checker.on_mark(broker, {.kind = EventKind::query_end, .query_id = last_id});
    response.request_id = id;
    checker.on_answer(id, 200, to_json_text(response) + trailer, &headers);
    const std::string all = verdict();
    const std::size_t begin = std::min(all.find(invariant + ": "), all.size());
    return all.substr(begin, all.find('\n', begin) - begin);
  }

  std::string get(const std::string& target, int status, const std::string& body) {
    wait(1ms);
    checker.on_call_answered(checker.on_call({broker, "GET", target}), status, body);
    return verdict();
  }

  const std::string broker = "east/broker1";
  std::string server = "east/server1";
  std::int64_t last_id = 0;
  InstanceRequest request{.query = {.table = "e_OFFLINE",
                                    .select = {Expression::count_rows()},
                                    .options = {{"timeoutMs", "10000"}}},
                          .segments = {"e_0", "e_1"}};
  BrokerResponse response{.rows = Batch{{"count(*)"}, {Column::of_integers(Type::int64, {3})}},
                          .statistics = {.total_docs = 3,
                                         .servers_queried = 1,
                                         .servers_responded = 1,
                                         .segments_queried = 2},
                          .tables_queried = {"e"}};
  HttpFields headers = {{"X-Pinot-Error-Code", "-1"}};
  std::string trailer;  ///< Follows the response's JSON.
};

using SettingsInvariant = ConfiguredBroker;
using EndpointsInvariant = ConfiguredBroker;

TEST_F(SettingsInvariant, AnOptionWinsOverTheTableAndThatOverTheBroker) {
  EXPECT_EQ(ask("settings"), "");
  restart_with({{"pinot.all.timeoutMs", "3000"}});
  EXPECT_THAT(ask("settings"), HasSubstr("until 10s after its start, and its timeout is 3s"));
  configure_table({{"query", {{"timeoutMs", 10000}}}});
  EXPECT_EQ(ask("settings"), "");
  EXPECT_THAT(ask("settings", "SET timeoutMs=20000; SELECT COUNT(*) FROM e"),
              HasSubstr("its timeout is 20s"));
}

TEST_F(SettingsInvariant, AQueryThatASettingForbidsMustBeRefused) {
  restart_with({{"pinot.broker.query.response.limit", "5"}, {"enable.case.insensitive", "false"}});
  EXPECT_EQ(ask("settings", "SELECT COUNT(*) FROM e LIMIT 5"), "");
  EXPECT_THAT(ask("settings", "SELECT COUNT(*) FROM e LIMIT 6"),
              HasSubstr("response.limit forbids"));
  EXPECT_THAT(ask("settings", "SELECT COUNT(*) FROM E"),
              HasSubstr("enable.case.insensitive forbids"));
  EXPECT_THAT(ask("settings", "SET getCursor=true; SELECT COUNT(*) FROM e"),
              HasSubstr("getCursor forbids"));
}

TEST_F(SettingsInvariant, ServersAreToldTheLimitOnTheirReplies) {
  configure_table({{"query", {{"maxQueryResponseSizeBytes", 900}}}});
  EXPECT_THAT(ask("settings"), HasSubstr("send any number of bytes, where the settings give 900"));
  request.query.options["maxServerResponseSizeBytes"] = "900";
  EXPECT_EQ(ask("settings"), "");
}

TEST_F(SettingsInvariant, AnAggregateIsRewrittenJustWhenASettingSaysSo) {
  const std::string sql = "SELECT COUNT(DISTINCT n) FROM e";
  response.rows->names = {"distinctcountsmarthll(n)"};
  EXPECT_THAT(ask("settings", sql), HasSubstr("where the settings give distinctcount"));
  configure_table({{"query", {{"useApproximateFunction", true}}}});
  EXPECT_EQ(ask("settings", sql), "");
  restart_with({{"enable.distinct.count.bitmap.override", "true"}});
  EXPECT_THAT(ask("settings", sql), HasSubstr("where the settings give distinctcountbitmap"));
}

TEST_F(SettingsInvariant, FixedReplicasStayTheSame) {
  const std::string sql = "SET useFixedReplica=true; SELECT COUNT(*) FROM e";
  EXPECT_EQ(ask("settings", sql), "");
  server = "east/server2";
  EXPECT_EQ(ask("settings"), "");
  EXPECT_THAT(ask("settings", sql), StartsWith("settings: its replicas are fixed"));
}

TEST_F(SettingsInvariant, TracesAndDroppedResultsFollowTheirOptions) {
  EXPECT_EQ(ask("settings", "SET trace=true; SELECT COUNT(*) FROM e"),
            "settings: it does not have servers trace it");
  EXPECT_EQ(ask("settings", "SET dropResults=true; SELECT COUNT(*) FROM e"),
            "settings: it has rows, although dropResults is set");
}

TEST_F(EndpointsInvariant, AnAnswerDescribesItselfTruly) {
  EXPECT_EQ(ask("endpoints"), "");
  response.time_used_ms = 5;
  EXPECT_THAT(ask("endpoints"), StartsWith("endpoints: its timeUsedMs is 5"));
  headers.clear();
  EXPECT_EQ(ask("endpoints"), "endpoints: its header X-Pinot-Error-Code is not -1");
}

TEST_F(EndpointsInvariant, AResponseMustBeJson) {
  trailer = "}";
  EXPECT_THAT(ask("endpoints"), StartsWith("endpoints: its response cannot be read"));
}

TEST_F(EndpointsInvariant, EachSilentServerIsCounted) {
  headers = {{"X-Pinot-Error-Code", "427"}};
  response.errors = {{ErrorCode::server_not_responding, "1 servers [server2_O] not responded"}};
  EXPECT_THAT(ask("endpoints"), HasSubstr("names 1 as silent"));
  response.statistics.servers_queried = 2;
  EXPECT_EQ(ask("endpoints"), "");
}

TEST_F(EndpointsInvariant, HealthAndUptimeFollowTheProcess) {
  EXPECT_EQ(get("/health", 200, "OK") + get("/uptime", 200, "5"), "");
  EXPECT_THAT(get("/uptime", 200, "5000"), StartsWith("endpoints: it says 5000"));
  EXPECT_THAT(get("/health", 503, ""), HasSubstr("although the broker is ready"));
  checker.on_mark(broker, {EventKind::node_drain});
  EXPECT_THAT(get("/health", 200, "OK"), HasSubstr("although the broker is shutting down"));
}

TEST_F(EndpointsInvariant, MetricsCountTheAnswers) {
  ask("endpoints");
  const std::string others = R"(cuvee_broker_cluster_available{cluster="east",role="local"} 1
cuvee_broker_cluster_available{cluster="west",role="remote"} 1
cuvee_broker_query_seconds_count 1
)";
  EXPECT_EQ(get("/metrics", 200, others + R"(cuvee_broker_queries_total{outcome="complete"} 1)"),
            "");
  EXPECT_THAT(get("/metrics", 200, others + R"(cuvee_broker_queries_total{outcome="partial"} 1)"),
              HasSubstr(R"(queries_total{outcome="complete"} is 0, and must be from 1 to 1)"));
}

TEST_F(EndpointsInvariant, ARoutingTableHasEachOnlineSegmentOnce) {
  write("east", "CONFIGS/PARTICIPANT/server1",
        InstanceConfig{.id = "server1", .address = {"server1", 8098}}.to_record());
  wait(5s);
  const std::string path = "/debug/routingTable/e";
  EXPECT_EQ(get(path, 200, R"({"e_OFFLINE": {"server1": ["e_0", "e_1"]}})"), "");
  EXPECT_EQ(get(path, 200, R"({"e_OFFLINE": {"server1": ["e_0"]}})"),
            "endpoints: it routes 1 segments, and 2 are online");
  EXPECT_THAT(get(path, 200, R"({"e_OFFLINE": {"server2": ["e_0", "e_1"]}})"),
              HasSubstr("not online"));
  EXPECT_THAT(get(path, 404, "{}"), HasSubstr("although the broker serves e"));
  EXPECT_THAT(get("/debug/timeBoundary/e", 200, "{}"), HasSubstr("not hybrid"));
}

}  // namespace
}  // namespace cuvee::sim
