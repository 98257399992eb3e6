#include <numeric>

#include "server_bench.h"

namespace cuvee::fakes {
namespace {

class ServerRequests : public testing::Test, public ServerBench {
 protected:
  ServerRequests() : ServerBench({{"pinot.server.enable.query.cancellation", "true"}}) {
    publish({"t_OFFLINE", "t_0"}, small_segment(R"([[1, "a"], [2, "b"], [3, "b"]])"));
    publish({"t_OFFLINE", "t_1"}, small_segment(R"([[4, "c"], [5, "a"]])"));
    publish({"u_OFFLINE", "u_0"}, small_segment(R"([[6, "d"]])"));
    start();
  }

  /// SELECT id, COUNT(*) GROUP BY id, over the ids from 0 up to `rows`.
  InstanceRequest count_of_each(std::size_t rows) {
    std::vector<std::int64_t> ids(rows);
    std::iota(ids.begin(), ids.end(), 0);
    publish({"t_OFFLINE", "big"},
            {{"t", {{"id", Type::int32}}}, {{"id"}, {Column::of_integers(Type::int32, ids)}}});
    simulation.run_for(2s);
    InstanceRequest request = request_for({id_column, count}, {"big"});
    request.query.group_by = {id_column};
    return request;
  }

  const Expression id_column = Expression::identifier("id");
  const Expression s_column = Expression::identifier("s");
  const Expression count = Expression::call("count", {Expression::identifier("*")});
  InstanceRequest counting = request_for({count}, {"t_0", "t_1"});
};

TEST_F(ServerRequests, ReadExactlyTheSegmentsAskedFor) {
  EXPECT_EQ(summary(ask(counting)), "5");
  counting.segments = {"t_1", "gone"};
  EXPECT_EQ(summary(ask(counting)), "!235 2");
  counting.query.options["ignoreMissingSegments"] = "true";
  EXPECT_EQ(summary(ask(counting)), "2");
}

TEST_F(ServerRequests, OptionalSegmentsAreReadIfThereAndNotMissedIfNot) {
  counting.segments = {"t_0"};
  counting.optional_segments = {"t_1", "coming"};
  const DataTable reply = ask(counting);
  EXPECT_EQ(summary(reply), "5");
  EXPECT_EQ(reply.metadata.number(MetadataKey::segments_queried), 2);
}

TEST_F(ServerRequests, ALogicalOneSpansTablesAndFailsWholeForAnUnknownOne) {
  InstanceRequest request = request_for({Expression::identifier("$segmentName"), id_column}, {});
  request.query.table = "anything_OFFLINE";
  request.tables = {{"u_OFFLINE", {"u_0"}}, {"t_OFFLINE", {"t_1"}}};
  EXPECT_EQ(summary(ask(request)), "u_0,6 t_1,4 t_1,5");
  request.tables.push_back({"v_OFFLINE", {"v_0"}});
  EXPECT_EQ(summary(ask(request)), "!230");
}

TEST_F(ServerRequests, OneThatCannotBeDecodedGetsNoReplyAndHarmsNoOther) {
  send("not Thrift");
  for (const Expression& right : {s_column, Expression::literal({})}) {
    InstanceRequest bad = counting;
    bad.query.filter = Expression::call(Op::equals, {id_column, right});
    send(encode_request(bad));
  }
  send(encode_request(
      request_for({Expression::call("distinctcount", {id_column, s_column})}, {"t_0"})));
  EXPECT_FALSE(receive());
  EXPECT_EQ(summary(ask(counting)), "5");
}

TEST_F(ServerRequests, AnUnorderedGroupByKeepsItsFirstKeysAndSetsNoFlag) {
  InstanceRequest request = request_for({s_column, count}, {"t_1", "t_0"});
  request.query.group_by = {s_column};
  request.query.limit = 2;
  const DataTable reply = ask(request);
  EXPECT_EQ(summary(reply), "c,1 a,2");
  EXPECT_FALSE(reply.metadata.flag(MetadataKey::groups_limit_reached));
  request.query.options["accurateGroupByWithoutOrderBy"] = "true";
  EXPECT_EQ(summary(ask(request)), "a,2 b,2");
}

TEST_F(ServerRequests, TheLimitOnGroupsIsForEachSegmentAndLosesPartsOfTotals) {
  InstanceRequest request = request_for({s_column, count}, {"t_0", "t_1"});
  request.query.group_by = {s_column};
  request.query.options["numGroupsLimit"] = "1";
  const DataTable reply = ask(request);
  EXPECT_EQ(summary(reply), "a,1 c,1");
  EXPECT_TRUE(reply.metadata.flag(MetadataKey::groups_limit_reached));
}

TEST_F(ServerRequests, AnOrderedGroupByIsTrimmedAndFlaggedOnlyAtItsEarlierStages) {
  InstanceRequest request = count_of_each(6000);
  request.query.order_by = {Expression::call(Op::descending, {count})};
  const auto size_and_flag = [&] {
    const DataTable reply = ask(request);
    return std::pair(reply.rows->row_count(), reply.metadata.flag(MetadataKey::groups_trimmed));
  };
  EXPECT_THAT(size_and_flag(), testing::Pair(5000, false));
  request.query.options = {{"minServerGroupTrimSize", "-1"}};
  EXPECT_THAT(size_and_flag(), testing::Pair(6000, false));
  request.query.options = {{"minSegmentGroupTrimSize", "20"}};
  EXPECT_THAT(size_and_flag(), testing::Pair(50, true));
  request.query.options = {{"minServerGroupTrimSize", "70"}, {"groupTrimThreshold", "1000"}};
  EXPECT_THAT(size_and_flag(), testing::Pair(70, true));
  request.query.options = {{"serverReturnFinalResult", "true"}};
  EXPECT_THAT(size_and_flag(), testing::Pair(10, false));
}

TEST_F(ServerRequests, ASegmentOfManyPiecesIsReadWholeAndOnce) {
  InstanceRequest request = count_of_each(40'000);
  request.query = {.table = "t_OFFLINE", .select = {count, Expression::call("sum", {id_column})}};
  EXPECT_EQ(summary(ask(request)), "40000,7.9998E8");
  request.query.select = {Expression::identifier("$docId")};
  request.query.order_by = {Expression::call(Op::descending, {id_column})};
  request.query.limit = 1;
  request.query.offset = 1;
  EXPECT_EQ(summary(ask(request)), "39999,39999 39998,39998");
}

TEST_F(ServerRequests, BadOptionsAndOversizedRepliesAreErrors) {
  counting.query.options = {{"timeoutMs", "0"}};
  EXPECT_EQ(ask(counting).errors.at(0).message,
            "timeoutMs must be a number between 1 and 2^63-1, got: 0");
  counting.query.options = {{"maxServerResponseSizeBytes", "10"}};
  EXPECT_EQ(summary(ask(counting)), "!503");
}

TEST_F(ServerRequests, ASlowOneIsOvertakenAndTimesOutAtItsOwnDeadline) {
  knobs->request_faults.push_back({.delay = 5s, .times = 1});
  InstanceRequest slow = counting;
  slow.query.options["timeoutMs"] = "2000";
  const Instant sent = simulation.now();
  send(encode_request(slow));
  EXPECT_EQ(summary(ask(counting)), "5");
  EXPECT_EQ(summary(*decode_data_table(*receive())), "!250");
  EXPECT_NEAR(to_milliseconds(simulation.now() - sent), 2000, 50);
}

TEST_F(ServerRequests, FaultsHitOnlyTheirTableAndOnlySoManyTimes) {
  knobs->request_faults = {
      {.kind = RequestFault::Kind::fail, .code = to_number(ErrorCode::internal), .table = "u"},
      {.kind = RequestFault::Kind::fail,
       .code = to_number(ErrorCode::server_out_of_capacity),
       .times = 1,
       .table = "t"},
      {.kind = RequestFault::Kind::garble, .times = 1}};
  EXPECT_EQ(summary(ask(counting)), "!211");
  send(encode_request(counting));
  const std::string garbled = *receive();
  EXPECT_FALSE(decode_data_table(garbled));
  EXPECT_EQ(decode_data_table_metadata(garbled)->number(MetadataKey::request_id), 1);
  EXPECT_EQ(summary(ask(counting)), "5");
}

TEST_F(ServerRequests, ACancelStopsOneRequestAndHangingUpStopsNone) {
  knobs->request_faults.push_back({.delay = 5s});
  send(encode_request(counting));
  counting.request_id = 2;
  send(encode_request(counting));
  EXPECT_EQ(admin("GET", "/queries/id").body, R"(["Broker_b_8099_1_O","Broker_b_8099_2_O"])");
  EXPECT_EQ(admin("DELETE", "/query/Broker_b_8099_1_R").status, 404);
  EXPECT_EQ(admin("DELETE", "/query/Broker_b_8099_1").status, 200);
  EXPECT_EQ(summary(*decode_data_table(*receive())), "!503");

  hang_up();
  simulation.run_for(1s);
  EXPECT_THAT(server().running_requests(), testing::ElementsAre("Broker_b_8099_2"));
  simulation.run_for(5s);
  EXPECT_THAT(server().running_requests(), testing::IsEmpty());
}

TEST(ServerConfig, CancellingIsOffByDefaultAndTheRefusalNamesTheKey) {
  ServerBench bench;
  bench.start();
  const HttpResponse response = bench.admin("DELETE", "/query/any");
  EXPECT_EQ(response.status, 500);
  EXPECT_THAT(response.body, testing::HasSubstr("pinot.server.enable.query.cancellation"));
}

TEST(ServerConfig, ABadNumberStopsTheStartByName) {
  ServerBench bench({{"pinot.server.query.executor.timeout", "soon"}});
  EXPECT_THAT(bench.node().start().error().message,
              testing::HasSubstr("executor.timeout must be a number"));
}

}  // namespace
}  // namespace cuvee::fakes
