#include <gmock/gmock.h>

#include "broker/http/http_server.h"
#include "broker/scatter/server_pool.h"
#include "broker/wire/data_table.h"
#include "sim/kernel/simulation.h"

namespace cuvee {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

/// A server that answers only what the test tells it to.
class PuppetServer final : public Program {
 public:
  explicit PuppetServer(Runtime& runtime)
      : runtime_(runtime),
        admin_(runtime, [this](HttpRequest request) { return note(std::move(request)); }),
        tasks_(runtime) {}

  Status start() override {
    CUVEE_ASSIGN(listener_, runtime_.listen({"server", 8098}));
    tasks_.spawn(accept_all());
    return admin_.listen({"server", 8097});
  }
  [[nodiscard]] bool is_ready() const override { return true; }
  Task<> drain() override { co_return; }

  void reply(std::size_t connection, std::int64_t id) {
    DataTable table;
    table.metadata.numbers[MetadataKey::request_id] = id;
    connections.at(connection)->write_frame(*encode_data_table(table));
  }

  std::vector<StreamPtr> connections;
  std::vector<std::int64_t> requests;
  std::vector<std::string> admin_calls;
  int admin_status = 200;

 private:
  Task<> accept_all() {
    while (Result<StreamPtr> stream = co_await listener_->accept()) {
      tasks_.spawn(read_all(*connections.emplace_back(*std::move(stream))));
    }
  }
  Task<> read_all(Stream& stream) {
    while (const Result<std::string> frame = co_await stream.read_frame(request_bytes_max)) {
      requests.push_back(decode_request(*frame)->request_id);
    }
  }
  Task<HttpResponse> note(HttpRequest request) {
    admin_calls.push_back(request.method + " " + request.target);
    co_return text_response(admin_status, "");
  }

  Runtime& runtime_;
  ListenerPtr listener_;
  HttpServer admin_;
  Scope tasks_;
};

class ServerLinks : public testing::Test {
 protected:
  ServerLinks() {
    const auto factory = [this](Runtime& runtime) {
      auto program = std::make_unique<PuppetServer>(runtime);
      server_ = program.get();
      return program;
    };
    EXPECT_TRUE(sim_.add_node("server", factory).start());
  }

  /// Lets a moment pass, in which the request arrives.
  TaskId ask(std::int64_t id) { return ask(link_, {.request_id = id}); }
  TaskId ask(ServerLink& link, InstanceRequest request) {
    const TaskId task = tasks_.spawn(ask_and_note(link, std::move(request)));
    sim_.run_for(100ms);
    return task;
  }
  /// Requests 1 to 8 get connections 0 to 7, and request 9 shares the first of them.
  void fill_wide_link() {
    for (std::int64_t id = 1; id <= 9; ++id) {
      ask(wide_link_, {.request_id = id});
    }
    ASSERT_THAT(server_->connections, SizeIs(8));
  }
  Task<> ask_and_note(ServerLink& link, InstanceRequest request) {
    const std::int64_t id = request.request_id;
    const Result<std::string> reply = co_await link.ask(std::move(request), sim_.now() + 10s);
    ended_.push_back(std::to_string(id) + (reply ? " answered" : " failed"));
  }

  sim::Simulation sim_;
  PuppetServer* server_ = nullptr;
  std::vector<std::string> ended_;
  ServerLink link_{sim_.client(),
                   {"main", "Server_1", {"server", 8098}, {"server", 8097}},
                   {.broker_id = "Broker_1", .in_flight_max = 2}};
  ServerLink wide_link_{sim_.client(),
                        {"main", "Server_1", {"server", 8098}, {"server", 8097}},
                        {.broker_id = "Broker_1"}};
  Scope tasks_{sim_.client()};
};

TEST_F(ServerLinks, TheThirdRequestWaitsItsTurnAndTakesTheIdleConnection) {
  for (const std::int64_t id : {1, 2, 3}) {
    ask(id);
  }
  EXPECT_THAT(server_->requests, ElementsAre(1, 2));
  server_->reply(1, 2);
  sim_.run_for(100ms);
  EXPECT_THAT(ended_, ElementsAre("2 answered"));
  EXPECT_THAT(server_->requests, ElementsAre(1, 2, 3));
  EXPECT_THAT(server_->connections, SizeIs(2));
}

TEST_F(ServerLinks, SilentConnectionTakesNoNewRequestButStillBringsItsReply) {
  ask(1);
  sim_.run_for(3s);
  ask(2);
  server_->reply(1, 2);
  sim_.run_for(100ms);
  server_->reply(0, 1);
  sim_.run_for(100ms);
  EXPECT_THAT(ended_, ElementsAre("2 answered", "1 answered"));
  EXPECT_TRUE(server_->connections[0]->end());
  EXPECT_FALSE(server_->connections[1]->end());
}

TEST_F(ServerLinks, UnreadableReplyFailsOnlyItsOwnRequest) {
  fill_wide_link();
  server_->connections.at(1)->write_frame("not a data table");
  sim_.run_for(100ms);
  EXPECT_THAT(ended_, ElementsAre("2 failed"));

  // On a shared connection, its owner is known once the others have their replies.
  server_->connections.at(0)->write_frame("not a data table");
  sim_.run_for(100ms);
  EXPECT_THAT(ended_, SizeIs(1));
  server_->reply(0, 1);
  sim_.run_for(100ms);
  EXPECT_THAT(ended_, ElementsAre("2 failed", "1 answered", "9 failed"));
}

TEST_F(ServerLinks, RequestForManyRowsSharesNoConnectionEvenUnderLoad) {
  fill_wide_link();
  ask(wide_link_, {.request_id = 10, .query = {.limit = 1'000'000}});
  for (std::int64_t id = 11; id <= 17; ++id) {
    ask(wide_link_, {.request_id = id});
  }
  ASSERT_THAT(server_->connections, SizeIs(9));
  server_->connections.back()->reset();
  sim_.run_for(100ms);
  EXPECT_THAT(ended_, ElementsAre("10 failed"));
}

TEST_F(ServerLinks, LongReplyThatNobodyWaitsForIsCutOff) {
  tasks_.cancel(ask(1));
  sim_.run_for(10ms);
  server_->connections.at(0)->write(std::string("\x01\0\0\0", 4) + std::string(20'000, 'x'));
  sim_.run_for(50ms);
  EXPECT_TRUE(server_->connections[0]->end());
}

TEST_F(ServerLinks, AbandonedRequestIsCancelledAgainUntilTheServerKnowsIt) {
  server_->admin_status = 404;
  tasks_.cancel(ask(7));
  sim_.run_for(100ms);
  server_->admin_status = 200;
  sim_.run_for(5s);
  EXPECT_THAT(server_->admin_calls,
              ElementsAre("DELETE /query/Broker_1_7", "DELETE /query/Broker_1_7"));
  EXPECT_EQ(link_.in_flight(), 0U);
}

TEST_F(ServerLinks, FailedServerIsAvoidedUntilItAnswersAQuery) {
  link_.health().note_failure(sim_.now());
  sim_.run_for(1min);
  link_.probe(1, "t_OFFLINE", "t_0");
  sim_.run_for(5s);
  EXPECT_TRUE(link_.should_avoid("t_OFFLINE"));

  link_.probe(2, "t_OFFLINE", "t_0");
  sim_.run_for(100ms);
  server_->reply(1, 2);
  sim_.run_for(100ms);
  EXPECT_FALSE(link_.should_avoid("t_OFFLINE"));
  EXPECT_THAT(server_->requests, ElementsAre(1, 2));
}

TEST(RetryBudget, OnlyAShareOfAHeavyLoadIsRetried) {
  RetryBudget budget;
  int retried = 0;
  for (int request = 0; request < 10'000; ++request) {
    budget.note_first_request();
    retried += budget.spend(Instant(1s)) ? 1 : 0;
  }
  EXPECT_NEAR(retried, 200 + 10'000 / 5.0, 2);
}

}  // namespace
}  // namespace cuvee
