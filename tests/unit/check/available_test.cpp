#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "incident.h"

namespace cuvee::sim {
namespace {

using testing::StartsWith;

class Available : public testing::Test, public Incident {
 protected:
  const Request unanswered_{.server = "server1", .answered = std::nullopt};
  const Outcome hedged_{.requests = {unanswered_, {.server = "server2", .sent = 5s}}, .takes = 5s};
};

TEST_F(Available, WithNoFaultAnAnswerWaitsForNothing) {
  EXPECT_EQ(play({.requests = {{"server1"}}}), "");
  EXPECT_THAT(play({.requests = {{.server = "server1", .sent = 50ms}}, .takes = 50ms}),
              StartsWith("available: it waited 50ms for e_0"));
  EXPECT_THAT(play({.requests = {{"server1"}}, .takes = 50ms}),
              StartsWith("available: it answered after 50ms, although it had nothing to wait for"));
}

TEST_F(Available, AFailedRequestGoesToAnotherReplica) {
  const QueryError error{ErrorCode::server_segment_missing, "Missing"};
  const Request failed{.server = "server1", .error = error};
  EXPECT_THAT(play({.requests = {failed}, .errors = {error}}),
              StartsWith("available: it lacks e_0, which east/server2 could have given"));
  EXPECT_EQ(play({.requests = {failed, {"server2"}}}), "");
  EXPECT_EQ(play({.requests = {{.server = "server1", .segment = "e_1", .error = error}},
                  .errors = {error}}),
            "");
}

TEST_F(Available, ARefusedConnectionIsNoLossWhileEachSegmentHasAReplica) {
  strike(Symptom::down, "east/server2");
  EXPECT_THAT(play({.errors = {no_response_from("east-server2_O")}}),
              StartsWith("available: it lacks the segments of east/server2"));
}

TEST_F(Available, AnotherReplicaIsAskedAfterHalfOfTheTime) {
  strike(Symptom::slowness, "east/server1");
  EXPECT_THAT(
      play({.requests = {unanswered_, {.server = "server2", .sent = 6s}}, .takes = 6s}),
      StartsWith("available: it waited 6s for e_0, which east/server2 could have given within 5"));
}

TEST_F(Available, AndNoSooner) {
  strike(Symptom::slowness, "east/server1");
  EXPECT_THAT(play({.requests = {unanswered_, {.server = "server2", .sent = 4s}}, .takes = 4s}),
              StartsWith("available: it asked again for e_0 after 4s"));
}

TEST_F(Available, AServerThatWasSilentIsNotWaitedForAgain) {
  strike(Symptom::slowness, "east/server1");
  Outcome first = hedged_;
  first.requests[1].answered = first.takes = 5s + 1ms;
  EXPECT_EQ(play(first), "");
  EXPECT_THAT(play(first), StartsWith("available: it asked east/server1 for e_0 after seeing it"));
  EXPECT_EQ(play({.requests = {{"server2"}}}), "");
}

TEST_F(Available, AServerThatIsStoppingIsNotAskedOnceThatIsKnown) {
  set_stopping("server1", true);
  EXPECT_EQ(play({.requests = {{"server1"}}}), "");
  wait(1s);
  EXPECT_THAT(play({.requests = {{"server1"}}}),
              StartsWith("available: it asked east/server1 for e_0, which the cluster had ceased"));
}

}  // namespace
}  // namespace cuvee::sim
