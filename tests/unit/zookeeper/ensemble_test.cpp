#include <gmock/gmock.h>

#include "broker/zookeeper/zookeeper_recipes.h"
#include "broker/zookeeper/zookeeper_wire.h"
#include "hosted_ensemble.h"
#include "sim/kernel/simulation.h"

namespace cuvee {
namespace {

class Ensemble : public testing::Test {
 protected:
  Ensemble() { EXPECT_EQ(sim.run(claim_ephemeral(session, "/live/me", "")), ZkCode::ok); }

  ZkReply call(ZkRequest request, Duration patience = 2s) {
    return sim.run(session.call(std::move(request), sim.now() + patience));
  }

  sim::Simulation sim{3};
  HostedEnsemble zk{sim, 3};
  ZkSession session{sim.client(), {.address = zk.address}};
};

TEST_F(Ensemble, LosingAnyOneMemberOfThreeKeepsTheSession) {
  const std::int64_t id = session.id();
  for (std::size_t index = 0; index < 3; ++index) {
    zk.member(index).crash();
    sim.run_for(2s);
    EXPECT_TRUE(call({.op = ZkOp::set, .path = "/live"}).ok());
    EXPECT_TRUE(zk.member(index).start());
  }
  EXPECT_EQ(session.id(), id);
}

TEST_F(Ensemble, AnElectionTakesTimeButUnderASecond) {
  zk.member(0).crash();
  zk.member(1).crash();
  EXPECT_TRUE(zk.member(1).start());
  sim.run_for(100ms);
  EXPECT_FALSE(zk.has_leader());
  sim.run_for(900ms);
  EXPECT_TRUE(zk.has_leader());
}

TEST_F(Ensemble, WithoutAQuorumNothingIsServedOrExpiredAndTimersThenBeginAnew) {
  zk.set_contact([](std::size_t from, std::size_t to) { return from == to; });
  sim.run_for(5min);
  EXPECT_EQ(call({.path = "/live"}).code, ZkCode::timed_out);
  zk.set_contact([](std::size_t, std::size_t) { return true; });
  sim.run_for(29s);
  EXPECT_TRUE(zk.get("/live/me"));
  sim.run_for(2s);
  EXPECT_FALSE(zk.get("/live/me"));
}

TEST_F(Ensemble, AMemberThatIsCutOffOneWayStopsServing) {
  zk.set_contact([](std::size_t from, std::size_t to) { return from != 1 || to == 1; });
  sim.run_for(1s);
  EXPECT_TRUE(zk.member(0).program()->is_ready());
  EXPECT_FALSE(zk.member(1).program()->is_ready());
}

TEST_F(Ensemble, ExpireEndsOnlyThatClientsSessions) {
  EXPECT_EQ(zk.expire("another"), 0);
  EXPECT_TRUE(zk.get("/live/me"));
  EXPECT_EQ(zk.expire("client"), 1);
  EXPECT_FALSE(zk.get("/live/me"));
}

TEST_F(Ensemble, ALaggingClientSeesChangesLateAndItsOwnWritesWhenAnswered) {
  zk.set_lag("client", 5s);
  zk.write("/live", "new");
  sim.run_for(4900ms);
  EXPECT_EQ(call({.path = "/live"}).data, "");
  sim.run_for(100ms);
  EXPECT_EQ(call({.path = "/live"}).data, "new");

  const Instant began = sim.now();
  const auto replies = sim.run(
      session.call_all({{.op = ZkOp::set, .path = "/live", .data = "own"}, {.path = "/live"}}));
  EXPECT_EQ(replies[1].data, "own");
  EXPECT_GE(sim.now() - began, 5s);

  zk.write("/live", "last");
  zk.set_lag("client", 0s);
  EXPECT_EQ(call({.path = "/live"}).data, "last");
}

TEST_F(Ensemble, AnObserverHearsOfWhatIsThereAndOfCommittedChangesOnly) {
  std::vector<std::string> heard;
  zk.observe([&](std::string_view path, const std::string* data) {
    heard.push_back(fmt::format("{}={}", path, data ? *data : "gone"));
  });
  EXPECT_THAT(std::exchange(heard, {}), testing::Contains("/live/me="));
  const ZkRequest create{.op = ZkOp::create, .path = "/a", .data = "1"};
  EXPECT_FALSE(call({.op = ZkOp::multi, .steps = {create, create}}).ok());
  EXPECT_TRUE(call(create).ok());
  sim.run(session.close());
  EXPECT_THAT(heard, testing::ElementsAre("/a=1", "/live/me=gone"));
  zk.observe({});
}

TEST_F(Ensemble, NothingIsLeftOfAClientThatClosed) {
  EXPECT_TRUE(call({.path = "/live", .watch = true}).ok());
  EXPECT_EQ(zk.watch_count(), 1);
  sim.run(session.close());
  sim.run_for(1s);
  EXPECT_EQ(zk.watch_count() + zk.session_count() + zk.connection_count(), 0);
  EXPECT_EQ(sim.client().task_count() + sim.client().alarm_count(), 0);
}

TEST_F(Ensemble, NonsenseCostsItsSenderTheConnectionAndHarmsNobodyElse) {
  const StreamPtr stream = *sim.run(sim.client().connect(zk.address.servers[0], never));
  stream->write_frame(encode_zk_handshake({.timeout_ms = 5000}, ZkSide::client));
  EXPECT_TRUE(sim.run(stream->read_frame(100)));
  stream->write_frame(encode_zk_request(1, {.op = ZkOp{77}}));
  EXPECT_EQ(decode_zk_reply(*sim.run(stream->read_frame(100)), ZkOp{77})->code,
            ZkCode::unimplemented);
  stream->write_frame(encode_zk_request(2, {.op = ZkOp::create, .path = "no/root"}));
  EXPECT_EQ(decode_zk_reply(*sim.run(stream->read_frame(100)), ZkOp::create)->code,
            ZkCode::bad_arguments);
  stream->write_frame("?");
  EXPECT_FALSE(sim.run(stream->read_frame(100)));
  EXPECT_TRUE(call({.path = "/live"}).ok());
}

TEST(ZooKeeperAddress, HasServersDefaultPortsAndAChroot) {
  EXPECT_EQ(to_string(*parse_zookeeper_address("a:1, b,[::1]/x/y")), "a:1,b:2181,[::1]:2181/x/y");
  EXPECT_EQ(to_string(*parse_zookeeper_address("a/")), "a:2181");
  for (const char* bad : {"", "a,", "a:port", "a/x/", "/x", "a/../b"}) {
    EXPECT_FALSE(parse_zookeeper_address(bad)) << bad;
  }
}

}  // namespace
}  // namespace cuvee
