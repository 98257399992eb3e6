#include "broker/helix/instance.h"
#include "broker/helix/table_config.h"
#include "server_bench.h"

namespace cuvee::fakes {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

class ServerInHelix : public testing::Test, public ServerBench {
 protected:
  ServerInHelix() {
    publish(first, small_segment(R"([[1, "a"]])"));
    start();
  }

  std::string read(const std::string& segment = "t_0", const std::string& column = "id") {
    return summary(ask(request_for({Expression::identifier(column)}, {segment})));
  }
  [[nodiscard]] auto states() const { return current_states("t_OFFLINE"); }
  [[nodiscard]] InstanceConfig config() const {
    return *decode_as<InstanceConfig>(*ensemble.get(paths.instance_config(id)));
  }

  const SegmentKey first{"t_OFFLINE", "t_0"};
  const NameMap<ReplicaState> first_online{{"t_0", ReplicaState::online}};
};

TEST_F(ServerInHelix, RegistersAndReportsASegmentOnlyOnceItServesIt) {
  EXPECT_EQ(config().admin_address(), (Address{"localhost", 8097}));
  EXPECT_TRUE(config().is_routable());
  EXPECT_EQ(admin("GET", "/health").body, "OK");

  publish({"t_OFFLINE", "t_1"}, small_segment(R"([[2, "b"]])"));
  EXPECT_EQ(read("t_1"), "!235");
  EXPECT_EQ(states(), first_online);
  ASSERT_TRUE(simulation.run_until([&] { return states().size() == 2; }, 1s));
  EXPECT_EQ(read("t_1"), "2");
}

TEST_F(ServerInHelix, ServesTheOldRowsUntilARefreshHasArrived) {
  simulation.find_node("store")->crash();
  publish(first, small_segment(R"([[9, "z"]])"));
  simulation.run_for(20s);
  EXPECT_EQ(read(), "1");
  EXPECT_EQ(states(), first_online);

  ASSERT_TRUE(simulation.find_node("store")->start());
  simulation.run_for(5s);
  EXPECT_EQ(read(), "9");
  EXPECT_EQ(server().served_crc(first), segment_crc(blobs.begin()->second));
}

TEST_F(ServerInHelix, NeverServesADeletedSegmentInPlaceOfItsNamesake) {
  simulation.find_node("store")->crash();
  unassign(first);
  publish(first, small_segment(R"([[9, "z"]])"));
  simulation.run_for(5s);
  EXPECT_EQ(read(), "!235");
  EXPECT_THAT(states(), ElementsAre(Pair("t_0", ReplicaState::error)));

  ASSERT_TRUE(simulation.find_node("store")->start());
  simulation.run_for(5s);
  EXPECT_EQ(read(), "9");
  EXPECT_EQ(states(), first_online);
}

TEST_F(ServerInHelix, KeepsADroppedSegmentForAMinute) {
  unassign(first);
  simulation.run_for(59s);
  EXPECT_THAT(states(), IsEmpty());
  EXPECT_EQ(server().served_crc(first), std::nullopt);
  EXPECT_EQ(read(), "1");
  simulation.run_for(2s);
  EXPECT_EQ(read(), "!230");
  EXPECT_TRUE(disk->segments.empty());
}

TEST_F(ServerInHelix, RestartsFromItsDiskAndReplacesItsOldSessionAtOnce) {
  const auto old = ensemble.get(paths.live_instance(id));
  simulation.find_node("store")->crash();
  node().crash();
  start();
  EXPECT_NE(ensemble.get(paths.live_instance(id)), old);
  EXPECT_EQ(ensemble.children(paths.current_state(id)).size(), 1);
  EXPECT_EQ(states(), first_online);
  EXPECT_EQ(read(), "1");
}

TEST_F(ServerInHelix, JoinsAgainAfterItsSessionExpires) {
  ASSERT_EQ(ensemble.expire("localhost"), 1);
  EXPECT_THAT(states(), IsEmpty());
  EXPECT_EQ(read(), "1");
  EXPECT_TRUE(simulation.run_until([&] { return states() == first_online; }, 2s));
}

TEST_F(ServerInHelix, TakesItsReplicasOfflineWhileTheTableOrTheInstanceIsDisabled) {
  set_enabled("t_OFFLINE", false);
  simulation.run_for(1s);
  EXPECT_THAT(states(), ElementsAre(Pair("t_0", ReplicaState::offline)));
  set_enabled("t_OFFLINE", true);
  simulation.run_for(2min);
  EXPECT_EQ(states(), first_online);

  InstanceConfig disabled = config();
  disabled.enabled = false;
  ASSERT_TRUE(ensemble.put(paths.instance_config(id), encode_record(disabled.to_record())));
  simulation.run_for(1s);
  EXPECT_THAT(states(), ElementsAre(Pair("t_0", ReplicaState::offline)));
}

TEST_F(ServerInHelix, KeepsItsSegmentsWhenTheIdealStateCannotBeRead) {
  ASSERT_TRUE(ensemble.put(paths.ideal_state("t_OFFLINE"), "{"));
  simulation.run_for(2min);
  EXPECT_EQ(states(), first_online);
  EXPECT_EQ(read(), "1");
}

TEST_F(ServerInHelix, TheOfflineKnobPutsReplicasInErrorUntilItIsLifted) {
  knobs->offline.insert({"t_OFFLINE", ""});
  server().knobs_changed();
  simulation.run_for(100ms);
  EXPECT_THAT(states(), ElementsAre(Pair("t_0", ReplicaState::error)));
  EXPECT_EQ(read(), "!235");
  knobs->offline.clear();
  server().knobs_changed();
  simulation.run_for(100ms);
  EXPECT_EQ(states(), first_online);
}

TEST_F(ServerInHelix, ADriftedCopyOutlastsARestartButNotARefresh) {
  const auto blob =
      std::make_shared<const std::string>(encode_segment(small_segment(R"([[5, "x"]])")));
  EXPECT_FALSE(server().drift({"t_OFFLINE", "other"}, blob));
  ASSERT_TRUE(server().drift(first, blob));
  node().crash();
  start();
  EXPECT_EQ(read(), "5");
  publish(first, small_segment(R"([[9, "z"]])"));
  simulation.run_for(1s);
  EXPECT_EQ(read(), "9");
}

TEST_F(ServerInHelix, AColumnThatWasAddedLaterReadsAsItsDefault) {
  EXPECT_EQ(read("t_0", "added"), "!200");
  const Schema wider{"t", {{.name = "added", .declared_default = Value::string("none")}}};
  ASSERT_TRUE(ensemble.put(paths.schema("t"),
                           encode_record(SchemaRecord{"t", to_json_text(wider)}.to_record())));
  simulation.run_for(1s);
  EXPECT_EQ(read("t_0", "added"), "none");
}

TEST_F(ServerInHelix, AStopWarnsFirstThenTurnsWorkAwayAndFinishesWhatItHas) {
  knobs->request_faults.push_back({.delay = 3s, .times = 1});
  send(encode_request(request_for({Expression::identifier("id")}, {"t_0"})));
  Scope stopping(simulation.client());
  stopping.spawn(node().stop());
  ASSERT_TRUE(simulation.run_until([&] { return config().shutdown_in_progress; }, 1s));
  EXPECT_EQ(read(), "1");
  simulation.run_for(1s);
  EXPECT_EQ(read(), "!210");
  EXPECT_EQ(admin("GET", "/health").status, 503);
  EXPECT_EQ(summary(*decode_data_table(*receive())), "1");

  ASSERT_TRUE(simulation.run_until([&] { return !node().is_up(); }, 1s));
  EXPECT_EQ(ensemble.session_count(), 0);
  start();
  EXPECT_FALSE(config().shutdown_in_progress);
}

TEST(ServerCrash, AtAnyMomentOfStartingLoadingAndAnsweringLeavesItAbleToStartAgain) {
  for (Duration moment = 0ms; moment < 150ms; moment += 3ms) {
    ServerBench bench;
    bench.publish({"t_OFFLINE", "t_0"}, small_segment(R"([[1, "a"]])"));
    const InstanceRequest request = request_for({Expression::identifier("id")}, {"t_0"});
    ASSERT_TRUE(bench.node().start());
    bench.simulation.run_for(moment);
    bench.send(encode_request(request));
    bench.simulation.run_for(1ms);
    bench.node().crash();
    bench.start();
    EXPECT_EQ(summary(bench.ask(request)), "1") << to_string(moment);
  }
}

}  // namespace
}  // namespace cuvee::fakes
