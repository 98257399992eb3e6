#include <gmock/gmock.h>

#include "sim/faults/injector.h"
#include "sim/kernel/simulation.h"

namespace cuvee::sim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Roster two_clusters() {
  Roster roster;
  roster.add_cluster("east", 1, 1, 1);
  roster.add_cluster("west", 3, 2, 1);
  return roster;
}

TEST(FaultLanguage, EveryFaultIsWrittenBackAsItWasRead) {
  for (const char* text : {"partition east west",
                           "cut west/server1 client for 10s",
                           "isolate west/zk",
                           "refuse east/brokers west/servers",
                           "delay east west 200ms jitter 50ms for 2m5s",
                           "throttle east west 1500kB/s",
                           "crash west",
                           "stop west/controller for 1.5s",
                           "start west",
                           "restart west/zk2",
                           "pause east/broker1",
                           "slow west 5s times 2 table sales for 1h",
                           "fail west/servers 235 table shop.sales",
                           "fail east http 502 times 1",
                           "garble west",
                           "offline west/sales",
                           "offline west/sales sales_0 for 1s",
                           "lag east 5s",
                           "expire east/broker1 west",
                           "skew west/server2 -10m",
                           "heal",
                           "heal client"}) {
    const auto fault = parse_fault(text, two_clusters());
    ASSERT_TRUE(fault) << text << ": " << fault.error().message;
    EXPECT_EQ(to_string(*fault), text);
  }
}

TEST(FaultLanguage, AnErrorPointsAtTheWordAndSaysWhatWouldDo) {
  const std::tuple<const char*, std::size_t, const char*> cases[] = {
      {"partiton east west", 0, "did you mean 'partition'"},
      {"crash west/server3", 6, "did you mean 'west/server1'"},
      {"delay east west", 15, "write 'delay A B 200ms'"},
      {"delay east west 200", 16, "not a duration"},
      {"lag east -1s", 9, "not between"},
      {"throttle east west 1Mb/s", 19, "not a rate"},
      {"crash west times 2", 11, "expected one of: for"},
      {"crash west for 1s for 2s", 18, "given twice"},
      {"heal west for 1s", 10, "nothing may follow"},
      {"slow east/brokers 1s", 5, "acts on servers"},
      {"fail west/servers http 502", 18, "acts on brokers"},
      {"crash client", 6, "acts on nodes"},
      {"cut east/zk east/zk1", 12, "both ends"},
      {"expire east west/zk", 12, "did you mean 'west'"},
      {"offline sales", 8, "CLUSTER/TABLE"},
  };
  for (const auto& [text, offset, message] : cases) {
    const auto fault = parse_fault(text, two_clusters());
    ASSERT_FALSE(fault) << text;
    EXPECT_EQ(fault.error().offset, offset) << text;
    EXPECT_THAT(fault.error().message, HasSubstr(message));
  }
}

class DrainsForASecond final : public Program {
 public:
  explicit DrainsForASecond(Runtime& runtime) : runtime_(runtime) {}
  Status start() override { return {}; }
  [[nodiscard]] bool is_ready() const override { return true; }
  Task<> drain() override { co_await runtime_.sleep(1s); }

 private:
  Runtime& runtime_;
};

class Injecting : public ::testing::Test, private Injector::Host {
 protected:
  Injecting() {
    for (const Roster::Member& member : roster.members()) {
      simulation.add_node(member.name, [](Runtime& runtime) {
        return std::make_unique<DrainsForASecond>(runtime);
      });
      EXPECT_TRUE(injector.boot(member.name));
    }
  }

  Fault fault(std::string_view text) const { return *parse_fault(text, roster); }
  void apply(std::string_view text) { EXPECT_TRUE(simulation.run(injector.apply(fault(text)))); }
  bool is_silent(const std::string& from, const std::string& to) const {
    return injector.condition(from, to).silent;
  }
  Node& node(std::string_view name) { return *simulation.find_node(name); }

  Simulation simulation;
  Roster roster = two_clusters();
  Injector injector{simulation, roster, *this, NetworkSpec().with_simulation_defaults()};

 private:
  [[nodiscard]] bool is_spent(const ActiveFault& active) const override {
    return active.fault.times.has_value();
  }
  void faults_changed() override {}
  void expire_sessions(const NodeSet& /*nodes*/, const std::string& /*cluster*/) override {}
};

TEST_F(Injecting, FaultsThatAreUsedUpDoNotPileUp) {
  apply("slow west 1s");
  for (int round = 0; round < 10; ++round) {
    apply("fail west/servers 200 times 1 for 1h");
  }
  EXPECT_EQ(injector.in_force().size(), 2);
}

TEST_F(Injecting, ACutSilencesOneWayAndIsolationSparesTheClient) {
  apply("cut east west/server1");
  EXPECT_TRUE(is_silent("east/broker1", "west/server1"));
  EXPECT_FALSE(is_silent("west/server1", "east/broker1"));
  apply("isolate west/zk");
  EXPECT_TRUE(is_silent("west/zk1", "west/server2"));
  EXPECT_FALSE(is_silent("west/zk1", "west/zk2"));
  EXPECT_FALSE(is_silent("client", "west/zk1"));
}

TEST_F(Injecting, DelaysAddUpAndTheNarrowestThrottleHolds) {
  apply("delay east west 100ms for 1s");
  apply("delay west/server1 east 5ms");
  apply("throttle east west 1kB/s");
  apply("throttle east west 1MB/s");
  EXPECT_EQ(injector.condition("east/broker1", "west/server1").latency, 125ms);
  EXPECT_EQ(injector.condition("east/broker1", "west/server1").bytes_per_second, 1000);
  simulation.run_for(2s);
  EXPECT_EQ(injector.condition("east/broker1", "west/server1").latency, 25ms);
}

TEST_F(Injecting, ANodeStaysDownUntilItsLastFaultEnds) {
  apply("crash west for 1s");
  apply("crash west/server1 for 5s");
  simulation.run_for(2s);
  EXPECT_TRUE(node("west/server2").is_up());
  EXPECT_FALSE(node("west/server1").is_up());
  simulation.run_for(4s);
  EXPECT_TRUE(node("west/server1").is_up());
}

TEST_F(Injecting, TheTimerOfAHealedFaultDoesNotEndALaterOne) {
  apply("pause west for 5s");
  apply("heal");
  apply("pause west");
  simulation.run_for(10s);
  EXPECT_TRUE(node("west/server1").is_paused());
}

TEST_F(Injecting, HealingANodeLeavesTheRestOfItsGroupUnderTheFault) {
  apply("partition east west");
  apply("heal west/server1");
  EXPECT_FALSE(is_silent("east/broker1", "west/server1"));
  EXPECT_TRUE(is_silent("east/broker1", "west/server2"));
  apply("heal east");
  EXPECT_TRUE(injector.in_force().empty());
}

TEST_F(Injecting, AStopReturnsAfterItsNodesHaveDrainedSideBySide) {
  apply("stop west/servers");
  EXPECT_EQ(simulation.now(), Instant(1s));
  EXPECT_FALSE(node("west/server2").is_up());
}

TEST_F(Injecting, AStopShorterThanTheDrainStillRestartsTheNode) {
  apply("stop west/server1 for 10ms");
  EXPECT_TRUE(node("west/server1").is_up());
  EXPECT_EQ(simulation.trace().events().back().kind, EventKind::node_start);
}

TEST_F(Injecting, AnArmedFaultFiresOnceAndOnlyForItsEvent) {
  ASSERT_TRUE(injector.arm(fault("crash west/server1"), {"east", EventKind::query_scatter, "7"}));
  ASSERT_TRUE(injector.arm(fault("crash west/server2"), {"east", EventKind::query_hedge}));
  const auto is_up_after = [this](const char* marker, const char* detail) {
    node(marker).runtime()->mark({EventKind::query_scatter, detail});
    simulation.run_for(0s);
    return node("west/server1").is_up();
  };
  EXPECT_TRUE(is_up_after("west/broker1", "7"));
  EXPECT_TRUE(is_up_after("east/broker1", "8"));
  EXPECT_FALSE(is_up_after("east/broker1", "7"));
  apply("start west");
  EXPECT_TRUE(is_up_after("east/broker1", "7"));
  EXPECT_THAT(injector.disarm(), ElementsAre("crash west/server2 on east query.hedge"));
}

}  // namespace
}  // namespace cuvee::sim
