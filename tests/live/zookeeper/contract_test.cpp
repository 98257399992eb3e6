// One suite for three pairs of client and server. What real ZooKeeper does with the C client is the
// truth, and the other two pairs must agree with it.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "broker/live/zookeeper_client.h"
#include "broker/zookeeper/zookeeper.h"
#include "broker/zookeeper/zookeeper_wire.h"
#include "fakes/zookeeper/ensemble.h"
#include "real_zookeeper.h"
#include "sim/kernel/simulated_world.h"
#include "sim/kernel/testbed.h"
#include "sim/kernel/zookeeper_client.h"

namespace cuvee {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr Duration contract_patience = 30s;

/// A program with one raw handle, which notes all that it hears.
class HandleOwner final : public Program {
 public:
  HandleOwner(Runtime& runtime, ZkOptions options) {
    options.on_event = [this](const ZkEvent& event) { note(event); };
    handle = runtime.open_zookeeper()(runtime, std::move(options));
  }
  Status start() override { return {}; }
  [[nodiscard]] bool is_ready() const override { return state == ZkEvent::Kind::connected; }
  Task<> drain() override { co_return; }

  ZkEvent::Kind state = ZkEvent::Kind::disconnected;
  std::vector<std::string> heard;  ///< Watches, and whatever a test adds.
  std::unique_ptr<ZooKeeper> handle;

 private:
  void note(const ZkEvent& event) {
    if (event.kind >= ZkEvent::Kind::connected) {
      state = event.kind;
      return;
    }
    const std::array names{"created", "deleted", "changed", "children"};
    heard.push_back(fmt::format("{} {}", names.at(static_cast<int>(event.kind) - 1), event.path));
  }
};

/// Each test works under a chroot of its own, since the real server is shared. "other" is a second
/// client, whose link no test breaks.
class ZooKeeperContract : public testing::TestWithParam<std::string> {
 protected:
  ZooKeeperContract() {
    if (GetParam() == "SimulatedClientAndFake") {
      bed.emplace(simulated, 1, sim::open_simulated_zookeeper);
    } else {
      bed.emplace(live, 1, live_zookeeper_opener(live));
    }
    if (GetParam() == "CClientAndRealServer") {
      static const RealZooKeeper real;
      server = real.address;
    } else {
      server = free_loopback_address();
      const auto factory = [this, fake = fakes::ZooKeeperEnsemble()](Runtime& runtime) {
        return fake.make_member(runtime, 0, server);
      };
      EXPECT_TRUE(bed->add_node("zk", factory).start());
    }
    EXPECT_TRUE(call(connect("admin"), {.op = ZkOp::create, .path = own_root}).ok());
    chroot = own_root;
    other = &connect("other");
  }

  HandleOwner& connect(const std::string& name = "self", Duration timeout = 20s) {
    sim::Node& node = bed->add_node(name, [this, timeout](Runtime& runtime) {
      return std::make_unique<HandleOwner>(runtime, ZkOptions{{{server}, chroot}, timeout});
    });
    EXPECT_TRUE(node.start());
    auto& owner = static_cast<HandleOwner&>(*node.program());
    await(owner, ZkEvent::Kind::connected);
    return owner;
  }

  void await(const HandleOwner& owner, ZkEvent::Kind state) {
    EXPECT_TRUE(bed->run_until([&] { return owner.state == state; }, contract_patience));
  }

  ZkReply call(HandleOwner& owner, ZkRequest request) {
    const auto reply = std::make_shared<std::optional<ZkReply>>();
    owner.handle->send(std::move(request), [reply](ZkReply given) { *reply = std::move(given); });
    EXPECT_FALSE(reply->has_value()) << "a handler never runs inside send()";
    EXPECT_TRUE(bed->run_until([&] { return reply->has_value(); }, contract_patience));
    return reply->value_or(ZkReply{.code = ZkCode::timed_out});
  }
  ZkReply call(ZkOp op, std::string path, std::string data = {}) {
    return call(*other, {.op = op, .path = std::move(path), .data = std::move(data)});
  }

  /// The watches that have fired for the changes so far.
  std::vector<std::string> take_heard(HandleOwner& owner) {
    EXPECT_TRUE(call(owner, {.op = ZkOp::sync, .path = "/"}).ok());
    return std::exchange(owner.heard, {});
  }

  void set_own_link(sim::LinkCondition condition) {
    bed->links().set_conditions([condition](const std::string& from, const std::string& to) {
      return from == "self" || to == "self" ? condition : sim::LinkCondition{};
    });
  }

  /// Gives a client with a short timeout that owns "/mine", which "other" watches.
  HandleOwner& connect_owner() {
    HandleOwner& self = connect("self", 1500ms);
    EXPECT_TRUE(call(self, {.op = ZkOp::create, .path = "/mine", .ephemeral = true}).ok());
    EXPECT_TRUE(call(*other, {.op = ZkOp::exists, .path = "/mine", .watch = true}).ok());
    return self;
  }
  bool is_deleted_within(Duration limit) {
    return bed->run_until([&] { return other->heard == std::vector{"deleted /mine"s}; }, limit);
  }

  static inline int tests_begun = 0;
  const std::string own_root = fmt::format("/test{}", ++tests_begun);
  std::string chroot;
  Address server;
  LiveWorld live;
  sim::SimulatedWorld simulated;
  std::optional<sim::Testbed> bed;
  HandleOwner* other = nullptr;
};

INSTANTIATE_TEST_SUITE_P(Pairs, ZooKeeperContract,
                         testing::Values("CClientAndRealServer", "CClientAndFake",
                                         "SimulatedClientAndFake"),
                         [](const auto& pair) { return pair.param; });

TEST_P(ZooKeeperContract, StatsCountVersionsChildrenAndChanges) {
  const std::string bytes("a\0\xff", 3);
  EXPECT_EQ(call(ZkOp::create, "/a", bytes).path, "/a");
  const ZkReply first = call(ZkOp::get, "/a");
  EXPECT_EQ(first.data, bytes);
  const std::int64_t zxid = first.stat.czxid;
  const std::int64_t time = first.stat.ctime;
  EXPECT_EQ(first.stat, (ZkStat{zxid, zxid, time, time, 0, 0, 0, 0, 3, 0, zxid}));
  EXPECT_NEAR(time, bed->client().time_of_day().time_since_epoch().count(), 60'000);

  const ZkStat second = call(ZkOp::set, "/a", "").stat;
  EXPECT_EQ(second, (ZkStat{zxid, second.mzxid, time, second.mtime, 1, 0, 0, 0, 0, 0, zxid}));
  EXPECT_GT(second.mzxid, zxid);

  for (const char* child : {"/a/x", "/a/y", "/a/z"}) {
    EXPECT_TRUE(call(ZkOp::create, child).ok());
  }
  EXPECT_TRUE(call(ZkOp::remove, "/a/y").ok());
  EXPECT_THAT(call(ZkOp::children, "/a").children, UnorderedElementsAre("x", "z"));
  const ZkStat third = call(ZkOp::exists, "/a").stat;
  EXPECT_EQ(third, (ZkStat{zxid, second.mzxid, time, second.mtime, 1, 4, 0, 0, 0, 2, third.pzxid}));
  EXPECT_GT(third.pzxid, second.mzxid);
  EXPECT_EQ(call(*other, {.op = ZkOp::create, .path = "/a/", .sequential = true}).path,
            "/a/0000000003");
}

TEST_P(ZooKeeperContract, EachRefusalHasItsCode) {
  EXPECT_TRUE(call(*other, {.op = ZkOp::create, .path = "/e", .ephemeral = true}).ok());
  EXPECT_EQ(call(ZkOp::exists, "/e").stat.ephemeral_owner, other->handle->session_id());
  for (const ZkOp op : {ZkOp::get, ZkOp::exists, ZkOp::children, ZkOp::set, ZkOp::remove}) {
    EXPECT_EQ(call(op, "/missing").code, ZkCode::no_node);
  }
  EXPECT_EQ(call(ZkOp::create, "/missing/x").code, ZkCode::no_node);
  EXPECT_EQ(call(ZkOp::create, "/e").code, ZkCode::node_exists);
  EXPECT_EQ(call(ZkOp::create, "/e/x").code, ZkCode::no_children_for_ephemerals);
  EXPECT_EQ(call(ZkOp::remove, "/").code, ZkCode::not_empty);
  EXPECT_EQ(call(ZkOp::get, "/a//b").code, ZkCode::bad_arguments);
  for (const ZkOp op : {ZkOp::set, ZkOp::remove}) {
    EXPECT_EQ(call(*other, {.op = op, .path = "/e", .version = 1}).code, ZkCode::bad_version);
  }
}

TEST_P(ZooKeeperContract, AMultiIsAllOrNothing) {
  ZkRequest multi{.op = ZkOp::multi,
                  .steps = {{.op = ZkOp::create, .path = "/m"},
                            {.op = ZkOp::set, .path = "/m", .data = "x", .version = 0},
                            {.op = ZkOp::check, .path = "/m", .version = 7},
                            {.op = ZkOp::create, .path = "/m/s", .sequential = true}}};
  const ZkReply failed = call(*other, multi);
  EXPECT_EQ(failed.code, ZkCode::bad_version);
  const auto has = [](ZkCode code) { return testing::Field(&ZkReply::code, code); };
  EXPECT_THAT(failed.steps, ElementsAre(has(ZkCode::ok), has(ZkCode::ok), has(ZkCode::bad_version),
                                        has(ZkCode::not_tried)));
  EXPECT_EQ(call(ZkOp::exists, "/m").code, ZkCode::no_node);

  multi.steps[2].version = 1;
  const ZkReply done = call(*other, multi);
  ASSERT_EQ(done.steps.size(), 4);
  EXPECT_EQ(done.steps[1].stat.version, 1);
  EXPECT_EQ(done.steps[1].stat.mzxid, done.steps[1].stat.czxid);
  EXPECT_EQ(done.steps[3].path, "/m/s0000000000");
  EXPECT_TRUE(call(*other, {.op = ZkOp::multi}).ok());
}

TEST_P(ZooKeeperContract, WatchesFireOnceAndOnlyExistsWatchesAMissingNode) {
  HandleOwner& self = connect();
  const auto watch = [&](ZkOp op, const char* path) {
    std::ignore = call(self, {.op = op, .path = path, .watch = true});
  };
  watch(ZkOp::exists, "/a");
  watch(ZkOp::get, "/b");
  watch(ZkOp::children, "/b");
  watch(ZkOp::children, "/");
  call(ZkOp::create, "/a");
  call(ZkOp::create, "/b");
  EXPECT_THAT(take_heard(self), ElementsAre("created /a", "children /"));

  watch(ZkOp::get, "/a");
  watch(ZkOp::exists, "/a");
  watch(ZkOp::get, "/b");
  watch(ZkOp::children, "/b");
  call(ZkOp::set, "/a");
  call(ZkOp::set, "/a");
  call(ZkOp::remove, "/b");
  EXPECT_THAT(take_heard(self), ElementsAre("changed /a", "deleted /b"));
}

TEST_P(ZooKeeperContract, PipelinedRepliesComeInOrderBehindTheWatchesThatTheyFire) {
  std::vector<std::string> expected;
  for (int number = 0; number < 300; ++number) {
    const auto note = [this](const ZkReply& reply) {
      other->heard.push_back(std::to_string(reply.stat.version));
    };
    other->handle->send({.path = "/", .watch = true}, note);
    other->handle->send({.op = ZkOp::set, .path = "/"}, note);
    expected.insert(expected.end(),
                    {std::to_string(number), "changed /", std::to_string(number + 1)});
  }
  EXPECT_EQ(take_heard(*other), expected);
}

TEST_P(ZooKeeperContract, AMegabyteFitsAndMoreCostsTheConnectionButNotTheSession) {
  const std::int64_t session = other->handle->session_id();
  EXPECT_TRUE(call(ZkOp::set, "/", std::string(1'024'000, 'x')).ok());
  EXPECT_EQ(call(ZkOp::set, "/", std::string(1 << 20, 'y')).code, ZkCode::connection_loss);
  await(*other, ZkEvent::Kind::connected);
  EXPECT_EQ(call(ZkOp::get, "/").data.size(), 1'024'000);
  EXPECT_EQ(other->handle->session_id(), session);
}

TEST_P(ZooKeeperContract, WatchesSurviveALostConnectionAndTellWhatWasMissed) {
  HandleOwner& self = connect();
  for (const char* path : {"/changed", "/deleted", "/later"}) {
    call(ZkOp::create, path);
    call(self, {.path = path, .watch = true});
  }
  call(self, {.op = ZkOp::exists, .path = "/created", .watch = true});
  call(self, {.op = ZkOp::children, .path = "/", .watch = true});
  set_own_link({.refused = true});
  await(self, ZkEvent::Kind::disconnected);
  EXPECT_EQ(call(self, {.path = "/"}).code, ZkCode::connection_loss);
  call(ZkOp::set, "/changed");
  call(ZkOp::remove, "/deleted");
  call(ZkOp::create, "/created");
  set_own_link({});
  await(self, ZkEvent::Kind::connected);
  EXPECT_THAT(take_heard(self), UnorderedElementsAre("changed /changed", "deleted /deleted",
                                                     "created /created", "children /"));
  call(ZkOp::set, "/later");
  EXPECT_THAT(take_heard(self), ElementsAre("changed /later"));
}

TEST_P(ZooKeeperContract, WatchesOfMoreThanAMegabyteSurviveALostConnection) {
  HandleOwner& self = connect();
  const auto path = [](int number) { return fmt::format("/{:w>4000}", number); };
  for (int number = 0; number < 300; ++number) {
    if (number % 2 == 0) {
      call(ZkOp::create, path(number));
    }
    call(self, {.op = number % 4 == 0 ? ZkOp::children : ZkOp::exists,
                .path = path(number),
                .watch = true});
  }
  set_own_link({.refused = true});
  await(self, ZkEvent::Kind::disconnected);
  call(ZkOp::set, path(2));
  set_own_link({});
  await(self, ZkEvent::Kind::connected);
  EXPECT_THAT(take_heard(self), ElementsAre("changed " + path(2)));
  for (int number = 3; number < 300; ++number) {
    call(number % 2 == 0 ? ZkOp::remove : ZkOp::create, path(number));
  }
  EXPECT_EQ(take_heard(self).size(), 297);
}

Task<bool> is_answered_on_a_new_connection(Runtime& runtime, Address server, std::string request) {
  const Instant deadline = runtime.now() + contract_patience;
  const Result<StreamPtr> stream = co_await runtime.connect(std::move(server), deadline);
  CUVEE_ASSERT(stream.has_value(), "the server is up");
  (*stream)->write_frame(encode_zk_handshake({.timeout_ms = 5000}, ZkSide::client));
  std::ignore = co_await (*stream)->read_frame(zk_reply_size_max, deadline);
  (*stream)->write_frame(request);
  co_return (co_await (*stream)->read_frame(zk_reply_size_max, deadline)).has_value();
}

TEST_P(ZooKeeperContract, AServerRefusesAMegabyteOfWatchesInOneRequest) {
  ZkWatches watches;
  const auto is_answered_with = [&](std::size_t count) {
    while (watches.size() < count) {
      watches.missing.insert(fmt::format("/{:w>1019}", watches.size()));
    }
    return bed->run(
        is_answered_on_a_new_connection(bed->client(), server, encode_zk_set_watches(watches, 0)));
  };
  EXPECT_TRUE(is_answered_with(1023));
  EXPECT_FALSE(is_answered_with(1024));
}

TEST_P(ZooKeeperContract, PingsKeepASessionAndSilenceEndsItButOnlyAServerSaysSo) {
  HandleOwner& self = connect_owner();
  EXPECT_EQ(self.handle->negotiated_timeout(), 1500ms);
  EXPECT_FALSE(is_deleted_within(2s));
  set_own_link({.silent = true});
  EXPECT_EQ(call(self, {.op = ZkOp::multi, .steps = {{.op = ZkOp::check, .path = "/"}}}).code,
            ZkCode::connection_loss);
  EXPECT_TRUE(is_deleted_within(contract_patience));
  EXPECT_EQ(self.state, ZkEvent::Kind::disconnected);
  set_own_link({});
  await(self, ZkEvent::Kind::expired);
  EXPECT_EQ(call(self, {.path = "/"}).code, ZkCode::session_expired);
}

TEST_P(ZooKeeperContract, ACloseEndsTheSessionAtOnce) {
  HandleOwner& self = connect();
  EXPECT_TRUE(call(self, {.op = ZkOp::create, .path = "/mine", .ephemeral = true}).ok());
  const Instant began = bed->world().now();
  self.handle->close();
  EXPECT_LT(bed->world().now() - began, 1s) << "it does not block the loop";
  await(self, ZkEvent::Kind::expired);
  EXPECT_EQ(call(ZkOp::exists, "/mine").code, ZkCode::no_node);
}

TEST_P(ZooKeeperContract, ACrashSaysNoGoodbye) {
  connect_owner().handle->send({.path = "/"}, [](const ZkReply&) { FAIL() << "it has crashed"; });
  bed->find_node("self")->crash();
  EXPECT_FALSE(is_deleted_within(400ms));
  EXPECT_TRUE(is_deleted_within(contract_patience));
}

TEST_P(ZooKeeperContract, APausedClientNeitherHearsNorPings) {
  HandleOwner& self = connect_owner();
  call(self, {.path = "/", .watch = true});
  bed->find_node("self")->pause();
  call(ZkOp::set, "/");
  EXPECT_TRUE(is_deleted_within(contract_patience));
  EXPECT_THAT(self.heard, IsEmpty());
  bed->find_node("self")->resume();
  await(self, ZkEvent::Kind::expired);
}

}  // namespace
}  // namespace cuvee
