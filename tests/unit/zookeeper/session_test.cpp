#include <gmock/gmock.h>

#include "broker/zookeeper/zookeeper_mirror.h"
#include "broker/zookeeper/zookeeper_recipes.h"
#include "hosted_ensemble.h"
#include "sim/kernel/simulation.h"

namespace cuvee {
namespace {

using testing::ElementsAre;

class Session : public testing::Test {
 protected:
  void settle() { ASSERT_EQ(sim.try_run(mirror.wait_for_changes(), 15s), true); }

  sim::Simulation sim{5};
  HostedEnsemble zk{sim, 1};
  ZkSession session{sim.client(), {.address = zk.address, .in_flight_max = 4}};
  ZkMirror mirror{session};
};

TEST_F(Session, TakesANewSessionWithinASecondOfAnExpiry) {
  sim.run_for(1s);
  const std::int64_t first = session.id();
  zk.expire("client");
  sim.run_for(1s);
  EXPECT_TRUE(session.is_connected());
  EXPECT_NE(session.id(), first);
}

TEST_F(Session, GivesUpOnASilentEnsembleAfterTheTimeoutAndNeverOnConnecting) {
  sim.run_for(1s);
  zk.set_silent(true);
  const ZkReply lost = sim.run(session.call({.path = "/"}));
  EXPECT_EQ(lost.code, ZkCode::connection_loss);
  sim.run_for(11s);
  EXPECT_EQ(session.id(), 0);
  sim.run_for(2h);
  zk.set_silent(false);
  sim.run_for(1s);
  EXPECT_GT(session.last_reply(), sim.now() - 1s);
}

TEST_F(Session, OnlySyncsShowThatAServerLags) {
  zk.set_lag("client", 20s);
  sim.run_for(1s);
  zk.write("/first", "");
  sim.run_for(10s);
  EXPECT_GT(session.last_reply(), sim.now() - 6s);

  const Instant asked = sim.now();
  sim.run(session.keep_in_sync());
  EXPECT_GE(sim.now() - asked, 10s);
  EXPECT_EQ(session.last_reply(), asked);

  sim.run_for(1min);
  EXPECT_GT(session.last_reply(), sim.now() - 6s);
  const Instant written = sim.now();
  zk.write("/second", "");
  sim.run_for(19s);
  EXPECT_LE(session.last_reply(), written);
}

TEST_F(Session, OneSilentServerDoesNotHoldUpTheStart) {
  for (const char* frozen : {"zk0", "zk1", "zk2"}) {
    sim::Simulation other;
    const HostedEnsemble three(other, 3);
    other.find_node(frozen)->pause();
    const ZkSession patient(other.client(), {.address = three.address});
    EXPECT_TRUE(other.run_until([&] { return patient.is_connected(); }, 3s)) << frozen;
  }
}

TEST_F(Session, KeepsToItsBoundOfCallsInFlight) {
  sim.run_for(1s);
  const Instant began = sim.now();
  const auto replies = sim.run(session.call_all(std::vector<ZkRequest>(40, {.path = "/"})));
  EXPECT_TRUE(std::ranges::all_of(replies, &ZkReply::ok));
  EXPECT_EQ(sim.now() - began, 10 * 20ms);
}

TEST_F(Session, RecipesMakeParentsTakeOverEphemeralsAndRemoveTrees) {
  EXPECT_TRUE(sim.run(create_with_parents(session, {.path = "/a/b/c", .data = "1"})).ok());
  EXPECT_EQ(zk.get("/a/b/c"), "1");

  ZkSession successor(sim.client(), {.address = zk.address});
  EXPECT_EQ(sim.run(claim_ephemeral(session, "/a/live/x", "old")), ZkCode::ok);
  EXPECT_EQ(sim.run(claim_ephemeral(successor, "/a/live/x", "new")), ZkCode::ok);
  EXPECT_EQ(zk.stat("/a/live/x")->ephemeral_owner, successor.id());
  EXPECT_EQ(sim.run(create_with_parents(session, {.path = "/a/live/x/y/z"})).code,
            ZkCode::no_children_for_ephemerals);

  EXPECT_EQ(sim.run(remove_tree(session, "/a")), ZkCode::ok);
  EXPECT_FALSE(zk.get("/a"));
  EXPECT_EQ(sim.run(remove_tree(session, "/a")), ZkCode::ok);
}

TEST_F(Session, AMirrorFollowsAPathWhoseParentsComeLater) {
  mirror.watch("/c/tables", 2);
  settle();
  EXPECT_EQ(mirror.find("/c/tables"), nullptr);
  zk.write("/c/tables/t/s1", "one");
  zk.write("/c/tables/t.x/s1", "other");
  settle();
  EXPECT_THAT(mirror.children("/c/tables"), ElementsAre("t", "t.x"));
  EXPECT_EQ(mirror.take_changes().size(), 5);

  zk.write("/c/tables/t/s1", "two");
  sim.run_for(15ms);
  EXPECT_FALSE(mirror.is_settled("/c/tables/t"));
  EXPECT_TRUE(mirror.is_settled("/c/tables/t.x"));
  settle();
  EXPECT_THAT(mirror.take_changes(), ElementsAre("/c/tables/t/s1"));
  EXPECT_EQ(mirror.find("/c/tables/t/s1")->data, "two");

  mirror.unwatch("/c/tables");
  EXPECT_EQ(mirror.take_changes().size(), 5);
}

TEST_F(Session, AMirrorKeepsItsStateThroughAnOutageAndThenReportsOnlyWhatDiffers) {
  zk.write("/p/same", "");
  zk.write("/p/gone", "");
  mirror.watch("/p", 1);
  settle();
  std::ignore = mirror.take_changes();
  zk.member(0).crash();
  zk.remove("/p/gone");
  sim.run_for(10min);
  EXPECT_FALSE(mirror.is_whole());
  EXPECT_THAT(mirror.children("/p"), ElementsAre("gone", "same"));
  EXPECT_TRUE(zk.member(0).start());
  settle();
  EXPECT_THAT(mirror.take_changes(), ElementsAre("/p/gone"));
}

TEST_F(Session, WatchesTooManyToRestoreCostANewSessionRatherThanTheWholeTimeout) {
  for (int number = 0; number < 30; ++number) {
    zk.write(fmt::format("/p/{}{}", std::string(40'000, 'x'), number), "");
  }
  mirror.watch("/p", 1);
  settle();
  zk.member(0).crash();
  zk.write("/p/late", "");
  EXPECT_TRUE(zk.member(0).start());
  EXPECT_TRUE(sim.run_until([&] { return mirror.find("/p/late") != nullptr; }, 5s));
}

}  // namespace
}  // namespace cuvee
