#include <gmock/gmock.h>

#include <map>
#include <set>

#include "broker/wire/request.h"
#include "sim/federation/client.h"
#include "sim/federation/loading.h"
#include "sim/kernel/simulation.h"
#include "sim/kernel/wire_tap.h"

// What passes between a broker and its servers, which no step of a scenario can expect.

namespace cuvee::sim {
namespace {

class BetweenBrokerAndServers : public testing::Test, private WireTap {
 protected:
  BetweenBrokerAndServers() {
    EXPECT_TRUE(simulation.run(federation->start()));
    simulation.links().set_tap(this);
  }
  ~BetweenBrokerAndServers() override { simulation.links().set_tap(nullptr); }

  void ask(const std::string& options) {
    const QueryStep query{.sql = options + "SELECT SUM(price) FROM cluster(world, default.items)"};
    EXPECT_THAT(simulation.run(send_query(*federation, query, "a"))->body,
                testing::HasSubstr("[[20.0]]"));
  }

  Simulation simulation;
  std::unique_ptr<Federation> federation =
      *Federation::create(simulation, *read_scenario_file("scenarios/clusters/shops.yaml"));
  std::map<std::string, std::string> sent_to;
  std::set<std::uint64_t> connections;

 private:
  void on_sent(const Connection& connection, Direction direction, std::string_view bytes) override {
    if (connection.caller == "oslo/broker1" && direction == Direction::to_callee &&
        connection.callee.ends_with("/server1")) {
      sent_to[connection.callee] += bytes;
      connections.insert(connection.id);
    }
  }
  void on_delivered(const Connection&, Direction, std::string_view) override {}
  void on_closed(const Connection&) override {}
};

TEST_F(BetweenBrokerAndServers, TheClientsIdIsTheCorrelationIdInEveryCluster) {
  ask("SET clientQueryId='9f1c-report'; ");
  for (const char* server : {"oslo/server1", "lima/server1"}) {
    constexpr std::size_t frame_header_size = 4;
    const auto request = decode_request(sent_to[server].substr(frame_header_size));
    ASSERT_TRUE(request) << request.error().message;
    EXPECT_EQ(request->correlation_id, "9f1c-report");
  }
}

TEST_F(BetweenBrokerAndServers, ClusterFunctionsReuseTheirConnections) {
  ask("");
  ask("");
  EXPECT_EQ(connections.size(), 2);
}

}  // namespace
}  // namespace cuvee::sim
