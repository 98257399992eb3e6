#include <gmock/gmock.h>

#include "broker/base/json.h"
#include "sim/federation/client.h"
#include "sim/federation/loading.h"
#include "sim/kernel/simulation.h"

// Most of what these find shows only in the debug build, under AddressSanitizer.

namespace cuvee::sim {
namespace {

constexpr std::string_view two_replicas = R"(
clusters:
  east:
    servers: 2
    tables:
      sales: {columns: {revenue: LONG}, rows: [[1], [20]], segments: 2, replicas: 2}
)";

/// One query, frozen after some number of the events that it takes.
class FrozenQuery {
 public:
  explicit FrozenQuery(std::uint64_t events)
      : federation(*Federation::create(simulation, *read_scenario(two_replicas, "test.yaml"))),
        asking(simulation.client()) {
    EXPECT_TRUE(simulation.run(federation->start()));
    asking.spawn(ask());
    const EventQueue& queue = simulation.world().events();
    const std::uint64_t last = queue.events_run() + events;
    simulation.run_until([&] { return reply || queue.events_run() >= last; }, 1min);
  }

  /// The sum, or why there is none.
  std::string finish() {
    simulation.run(asking.join());
    return describe(*reply);
  }
  std::string ask_again() { return describe(simulation.run(send_query(*federation, query, "b"))); }

  Simulation simulation;
  std::unique_ptr<Federation> federation;
  QueryStep query{.sql = "SELECT SUM(revenue) FROM sales"};
  std::optional<HttpResult> reply;
  Scope asking;

 private:
  Task<> ask() { reply = co_await send_query(*federation, query, "a"); }
  static std::string describe(const HttpResult& answer) {
    if (!answer) {
      return "no reply";
    }
    const Json response = *parse_json(answer->body);
    return dump_json(response["exceptions"].empty() ? response["resultTable"]["rows"][0][0]
                                                    : response["exceptions"]);
  }
};

void at_every_event(const std::function<void(FrozenQuery&)>& interrupt) {
  std::uint64_t events = 0;
  for (;; ++events) {
    FrozenQuery run(events);
    if (run.reply) {
      break;
    }
    SCOPED_TRACE(testing::Message() << "after " << events << " events");
    interrupt(run);
  }
  EXPECT_GT(events, 30);
}

TEST(AtEveryEventOfAQuery, ACancelLeavesNothingRunning) {
  at_every_event([](FrozenQuery& run) {
    run.asking.cancel();
    EXPECT_THAT(run.finish(), testing::AnyOf("no reply", "21.0"));
    run.simulation.run_for(1s);
    EXPECT_EQ(run.federation->broker("east/broker1")->running_queries(), 0);
    EXPECT_THAT(run.federation->server("east/server1")->running_requests(), testing::IsEmpty());
    EXPECT_EQ(run.ask_again(), "21.0");
  });
}

TEST(AtEveryEventOfAQuery, ABrokersCrashGivesTheWholeAnswerOrNone) {
  at_every_event([](FrozenQuery& run) {
    run.simulation.find_node("east/broker1")->crash();
    EXPECT_THAT(run.finish(), testing::AnyOf("no reply", "21.0"));
  });
}

TEST(AtEveryEventOfAQuery, AServersCrashIsHiddenByItsReplica) {
  at_every_event([](FrozenQuery& run) {
    run.simulation.find_node("east/server1")->crash();
    EXPECT_EQ(run.finish(), "21.0");
  });
}

}  // namespace
}  // namespace cuvee::sim
