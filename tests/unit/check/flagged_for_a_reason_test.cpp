#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "broker/helix/table_config.h"
#include "incident.h"

namespace cuvee::sim {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class FlaggedForAReason : public testing::Test, public Incident {
 protected:
  std::string refuse(ErrorCode code, const std::string& message = "why") {
    return play({.errors = {{code, message}}});
  }

  std::string lose_west(bool asks_remotes) {
    return play({.question = {"SELECT SUM(n) FROM sales",
                              "",
                              {{"enableMultiClusterRouting", asks_remotes ? "true" : "false"}}},
                 .errors = {{ErrorCode::remote_cluster_unavailable,
                             "Remote cluster 'west' is not connected."}}});
  }

  std::string lose_segments(const std::string& names) {
    return refuse(ErrorCode::segment_unavailable,
                  "1 segments unavailable: [" + names + "], with routing policy: balanced");
  }

  static auto lacks_a_reason(const std::string& words) {
    return AllOf(StartsWith("flagged-for-a-reason: it has error"), HasSubstr(words));
  }

  const Request unanswered_{.server = "server1", .segment = "e_1", .answered = std::nullopt};
};

TEST_F(FlaggedForAReason, ASilentServerIsTracedToItsFault) {
  const Outcome timed_out{
      .requests = {unanswered_}, .errors = {no_response_from("east-server1_O")}, .takes = 10s};
  EXPECT_THAT(play(timed_out), lacks_a_reason("east/server1 was healthy"));
  strike(Symptom::slowness, "east/server1");
  EXPECT_EQ(play(timed_out), "");
  EXPECT_THAT(causes(), ElementsAre(Cause{.kind = Cause::Kind::silent_server,
                                          .fault = "the fault",
                                          .cluster = "east",
                                          .server = "east/server1",
                                          .table = "e_OFFLINE",
                                          .segments = {"e_1"}}));
}

TEST_F(FlaggedForAReason, OnlyTheServersAtFaultAreNamed) {
  strike(Symptom::slowness, "east/server1");
  EXPECT_THAT(play({.requests = {unanswered_, {"server2"}},
                    .errors = {no_response_from("east-server1_O, east-server2_O")},
                    .takes = 10s}),
              lacks_a_reason("east/server2 has answered all that it was asked"));
}

TEST_F(FlaggedForAReason, ATimeoutMustNotFireEarly) {
  strike(Symptom::slowness, "east/server1");
  EXPECT_THAT(
      play(
          {.requests = {unanswered_}, .errors = {no_response_from("east-server1_O")}, .takes = 9s}),
      lacks_a_reason("it gave up after 9s, and its timeout is 10s"));
  EXPECT_THAT(refuse(ErrorCode::broker_timeout), lacks_a_reason("it gave up after 1ms"));
}

TEST_F(FlaggedForAReason, ALostConnectionNeedsAServerThatIsDown) {
  const Outcome refused{.errors = {{ErrorCode::request_send, "Refused: east-server1:8098"}}};
  EXPECT_THAT(play(refused), lacks_a_reason("east/server1 was up"));
  strike(Symptom::down, "east/server1");
  EXPECT_EQ(play(refused), "");
}

TEST_F(FlaggedForAReason, AServerThatRefusesAValidQueryWasAskedTheWrongThing) {
  const QueryError error{ErrorCode::query_execution, "Bad call"};
  const Outcome declined{.requests = {{.server = "server1", .error = error}}, .errors = {error}};
  EXPECT_THAT(play(declined), lacks_a_reason("the query is valid"));
  strike(Symptom::errors, "east/server1", {}, 200);
  EXPECT_EQ(play(declined), "");
}

TEST_F(FlaggedForAReason, ALostClusterMustHaveBeenSilentForASession) {
  EXPECT_THAT(lose_west(true), lacks_a_reason("the ZooKeeper of west was in reach"));
  strike(Symptom::silence, "east/broker1", "west/zk1");
  wait(20s);
  EXPECT_THAT(lose_west(true), lacks_a_reason("a session lasts 30s"));
  wait(10s);
  EXPECT_EQ(lose_west(true), "");
  EXPECT_THAT(lose_west(false), lacks_a_reason("does not depend on the cluster 'west'"));
  checker.on_faults({});
  wait(5s);
  EXPECT_THAT(lose_west(true), lacks_a_reason("was in reach"));
}

TEST_F(FlaggedForAReason, EachLostSegmentMustLackAReplica) {
  set_online("east/e_OFFLINE", "e_1", false);
  EXPECT_EQ(lose_segments("e_1"), "");
  EXPECT_THAT(causes().at(0).segments, ElementsAre("e_1"));
  EXPECT_THAT(lose_segments("e_1, e_0"), lacks_a_reason("the segment e_0 was online"));
  set_online("east/e_OFFLINE", "e_1", true);
  EXPECT_EQ(lose_segments("e_1"), "");
  wait(2s);
  EXPECT_THAT(lose_segments("e_1"), lacks_a_reason("the segment e_1 was online"));
}

TEST_F(FlaggedForAReason, ASegmentThatIsStillLoadingIsNotLost) {
  load("east/e_OFFLINE", "e_2", {16}, false);
  wait(1min);
  EXPECT_THAT(lose_segments("e_2"), lacks_a_reason("e_2"));
  wait(4min);
  EXPECT_EQ(lose_segments("e_2"), "");
}

TEST_F(FlaggedForAReason, ARateMustHaveBeenMet) {
  const auto throttle = [&] {
    return refuse(ErrorCode::too_many_requests, "It exceeds query quota for database: default");
  };
  EXPECT_THAT(throttle(), lacks_a_reason("had not used up its share"));
  write("east", "PROPERTYSTORE/CONFIGS/DATABASE/default",
        DatabaseConfig{"default", {2, ""}}.to_record());
  wait(5s);
  EXPECT_EQ(play({}), "");
  EXPECT_THAT(throttle(), lacks_a_reason("had not used up its share"));
  EXPECT_EQ(play({}), "");
  EXPECT_EQ(throttle(), "");
  wait(500ms);
  EXPECT_THAT(throttle(), lacks_a_reason("had not used up its share"));
  EXPECT_THAT(refuse(ErrorCode::too_many_requests), lacks_a_reason("running 0 other queries"));
}

TEST_F(FlaggedForAReason, ATableInGoodOrderIsNotBlamed) {
  EXPECT_THAT(refuse(ErrorCode::table_does_not_exist), lacks_a_reason("the table exists"));
  EXPECT_THAT(refuse(ErrorCode::table_is_disabled), lacks_a_reason("the table is enabled"));
  EXPECT_THAT(refuse(ErrorCode::broker_resource_missing), lacks_a_reason("records are whole"));
  EXPECT_THAT(refuse(ErrorCode::broker_resource_missing, "It has the tenant 'DefaultTenant'"),
              lacks_a_reason("the broker serves every table"));
}

TEST_F(FlaggedForAReason, AQueryWithAModelIsValidUnlessItsStepExpectsTheError) {
  Outcome refused{.errors = {{ErrorCode::query_validation, "No"}}};
  EXPECT_THAT(play(refused), lacks_a_reason("the query is valid"));
  refused.question.expected_errors = {700};
  EXPECT_EQ(play(refused), "");
  refused.question = {"SELECT SUM(n) FROM e"};
  EXPECT_EQ(play(refused), "");
}

TEST_F(FlaggedForAReason, ALimitMustHaveBeenPassed) {
  EXPECT_THAT(refuse(ErrorCode::resource_limit_exceeded, "A server reached numGroupsLimit"),
              lacks_a_reason("no server had as many as 100000 groups"));
  EXPECT_THAT(refuse(ErrorCode::resource_limit_exceeded, "It needs more memory"),
              lacks_a_reason("far from every limit"));
}

TEST_F(FlaggedForAReason, AnUnknownCodeHasNoCause) {
  EXPECT_THAT(refuse(static_cast<ErrorCode>(999)), lacks_a_reason("no occasion"));
}

}  // namespace
}  // namespace cuvee::sim
