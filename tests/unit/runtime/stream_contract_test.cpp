#include <gmock/gmock.h>

#include "both_worlds.h"

namespace cuvee {
namespace {

CUVEE_IN_BOTH_WORLDS(Streams);

TEST_P(Streams, FramesArriveWholeAndInOrderHoweverTheyAreSplit) {
  set_links({.jitter = 1ms, .split_percent = 100});
  const StreamPtr stream = connect();
  const std::string large(9 << 20, 'x');
  for (const std::string& frame : {std::string("one"), large, std::string(), std::string("two")}) {
    stream->write_frame(frame);
  }
  EXPECT_EQ(read(*stream), "one");
  EXPECT_TRUE(read(*stream, 30s) == large);
  EXPECT_EQ(read(*stream), "");
  EXPECT_EQ(read(*stream), "two");
}

TEST_P(Streams, AFrameOverTheLimitIsRefusedByItsHeader) {
  const StreamPtr stream = connect();
  stream->write_frame("eleven long");
  EXPECT_EQ(bed.run(stream->read_frame(10)).error().kind, Failure::too_large);
}

TEST_P(Streams, AClosedPortRefusesAndAUsedOneIsNamed) {
  const auto second = client.listen(address);
  ASSERT_FALSE(second);
  EXPECT_EQ(second.error().message,
            "cannot listen on " + to_string(address) + ": Address already in use");
  echo.crash();
  EXPECT_EQ(bed.run(client.connect(address, never)).error().kind, Failure::refused);
}

TEST_P(Streams, BytesWrittenBeforeACloseArrive) {
  connect()->write_frame(std::string(5 << 20, 'x'));
  EXPECT_TRUE(bed.run_until(
      [&] { return bed.trace().events().back().kind == EventKind::server_request; }, 30s));
}

TEST_P(Streams, AStopSaysGoodbye) {
  const StreamPtr stream = connect();
  ASSERT_EQ(ask(*stream, "hello"), "hello");
  bed.run(echo.stop());
  EXPECT_EQ(read(*stream), "goodbye");
  EXPECT_EQ(read(*stream), "Connection closed");
}

TEST_P(Streams, ACrashClosesSocketsWithNoGoodbyeAndARestartKeepsThePort) {
  const StreamPtr stream = connect();
  ASSERT_EQ(ask(*stream, "hello"), "hello");
  echo.crash();
  EXPECT_EQ(read(*stream), "Connection closed");
  ASSERT_TRUE(echo.start());
  EXPECT_EQ(ask(*connect(), "again"), "again");
}

TEST_P(Streams, APausedNodeAcceptsButAnswersOnlyOnceResumed) {
  echo.pause();
  const StreamPtr stream = connect();
  EXPECT_EQ(ask(*stream, "hello", 50ms), "timed out");
  echo.resume();
  EXPECT_EQ(read(*stream), "hello");
}

TEST_P(Streams, SilenceHoldsBytesAndHandshakesUntilItEnds) {
  const StreamPtr stream = connect();
  set_links({.silent = true});
  EXPECT_EQ(ask(*stream, "held", 50ms), "timed out");
  EXPECT_EQ(bed.run(client.connect(address, client.now() + 50ms)).error().kind, Failure::timed_out);
  set_links({});
  EXPECT_EQ(read(*stream), "held");
}

TEST_P(Streams, SilenceHidesACrash) {
  const StreamPtr stream = connect();
  ASSERT_EQ(ask(*stream, "hello"), "hello");
  set_links({.silent = true});
  echo.crash();
  EXPECT_EQ(read(*stream, 50ms), "timed out");
  set_links({});
  EXPECT_EQ(read(*stream), "Connection closed");
}

TEST_P(Streams, RefusalResetsOpenConnectionsAndRefusesNewOnes) {
  const StreamPtr stream = connect();
  set_links({.refused = true});
  EXPECT_EQ(read(*stream), "Connection reset");
  EXPECT_EQ(bed.run(client.connect(address, never)).error().kind, Failure::refused);
}

TEST_P(Streams, DelayAndThrottleApplyEachWay) {
  const StreamPtr stream = connect();
  for (const sim::LinkCondition condition :
       {sim::LinkCondition{.latency = 40ms}, sim::LinkCondition{.bytes_per_second = 25'000}}) {
    set_links(condition);
    const Instant start = client.now();
    EXPECT_EQ(ask(*stream, std::string(1000, 'x')).size(), 1000);
    EXPECT_GE(client.now() - start, 80ms);
  }
}

TEST_P(Streams, ACallerInTheProcessIsKnownByNameAndAnyOtherIsTheClient) {
  Address unused{"127.0.0.1", 0};
  sim::Node& caller = bed.add_node(
      "caller", [&](Runtime& runtime) { return std::make_unique<Echo>(runtime, unused); });
  ASSERT_TRUE(caller.start());
  EXPECT_EQ(ask(**bed.run(caller.runtime()->connect(address, never)), "who"), "caller");

  Runtime outsider({"outsider", Random(1), *world, world->network(), bed.trace(), {}});
  const StreamPtr stream = *bed.run(outsider.connect(address, never));
  EXPECT_EQ(ask(*stream, "who"), "client");
  set_links({.silent = true});
  EXPECT_EQ(ask(*stream, "held", 50ms), "timed out");
}

TEST_P(Streams, NothingRemainsOnceBothEndsAreGone) {
  ASSERT_EQ(ask(*connect(), "hello"), "hello");
  echo.crash();
  EXPECT_TRUE(bed.run_until([&] { return bed.links().open_connections().empty(); }, 5s));
  EXPECT_EQ(world->events().size(), 0);
}

}  // namespace
}  // namespace cuvee
