#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "broker/live/live_world.h"
#include "sim/kernel/simulated_world.h"
#include "sim/kernel/testbed.h"

namespace cuvee {

/// Sends back what it receives, and a goodbye when a connection's task is destroyed.
class Echo final : public Program {
 public:
  Echo(Runtime& runtime, Address& address)
      : runtime_(runtime), address_(address), tasks_(runtime) {}

  Status start() override {
    CUVEE_ASSIGN(ListenerPtr listener, runtime_.listen(address_));
    address_ = listener->address();
    tasks_.spawn(accept_all(std::move(listener)));
    return {};
  }
  [[nodiscard]] bool is_ready() const override { return true; }
  Task<> drain() override { return tasks_.stop(); }

 private:
  struct Goodbye {
    Stream& stream;
    ~Goodbye() { stream.write_frame("goodbye"); }
  };

  Task<> accept_all(ListenerPtr listener) {
    while (Result<StreamPtr> stream = co_await listener->accept()) {
      tasks_.spawn(echo(std::move(*stream)));
    }
  }
  Task<> echo(StreamPtr stream) {
    const Goodbye goodbye{*stream};
    while (const Result<std::string> frame = co_await stream->read_frame(64 << 20)) {
      runtime_.mark({EventKind::server_request});
      stream->write_frame(*frame == "who" ? stream->peer() : *frame);
    }
  }

  Runtime& runtime_;
  Address& address_;
  Scope tasks_;
};

/// Runs each test in simulation and on loopback sockets, with an Echo on the node "echo".
class BothWorlds : public testing::TestWithParam<std::string> {
 protected:
  BothWorlds() { EXPECT_TRUE(echo.start()); }

  StreamPtr connect() { return *bed.run(client.connect(address, client.now() + 5s)); }
  /// The next frame, or the error's message.
  std::string read(Stream& stream, Duration patience = 5s) {
    const auto frame = bed.run(stream.read_frame(64 << 20, client.now() + patience));
    return frame ? *frame : frame.error().message;
  }
  std::string ask(Stream& stream, std::string_view text, Duration patience = 5s) {
    stream.write_frame(text);
    return read(stream, patience);
  }
  void set_links(sim::LinkCondition condition) {
    bed.links().set_conditions([=](const auto&, const auto&) { return condition; });
  }

  std::unique_ptr<World> world = GetParam() == "live"
                                     ? std::unique_ptr<World>(std::make_unique<LiveWorld>())
                                     : std::make_unique<sim::SimulatedWorld>();
  Address address{"127.0.0.1", 0};
  sim::Testbed bed{*world, 7};
  Runtime& client = bed.client();
  sim::Node& echo = bed.add_node(
      "echo", [this](Runtime& runtime) { return std::make_unique<Echo>(runtime, address); });
};

#define CUVEE_IN_BOTH_WORLDS(Suite)                                             \
  class Suite : public BothWorlds {}; /* NOLINT(bugprone-macro-parentheses) */  \
  INSTANTIATE_TEST_SUITE_P(Worlds, Suite, testing::Values("simulated", "live"), \
                           [](const auto& world_name) { return world_name.param; })

}  // namespace cuvee
