#include <fmt/core.h>
#include <gmock/gmock.h>

#include "broker/live/zookeeper_client.h"
#include "broker/zookeeper/zookeeper_mirror.h"
#include "broker/zookeeper/zookeeper_recipes.h"
#include "fakes/zookeeper/ensemble.h"
#include "real_zookeeper.h"
#include "sim/kernel/testbed.h"

namespace cuvee {
namespace {

using testing::HasSubstr;

class RealPrograms : public testing::Test {
 protected:
  /// Runs ZooKeeper's own shell, and gives what it printed.
  std::string run_shell(const Address& server, std::string_view commands) {
    ScratchFolder folder;
    ChildProcess shell({"/usr/share/zookeeper/bin/zkCli.sh", "-server", to_string(server)},
                       folder.path("output"),
                       folder.write("input", fmt::format("{}quit\n", commands)));
    for (int wait = 0; wait < 600 && !shell.has_ended(); ++wait) {
      bed.run_for(100ms);
    }
    return folder.read("output");
  }

  bool comes_to_hold(const std::function<bool()>& condition) {
    return bed.run_until(condition, 40s);
  }

  LiveWorld world;
  sim::Testbed bed{world, 1, live_zookeeper_opener(world)};
};

TEST_F(RealPrograms, ZooKeepersOwnShellBrowsesAndWritesTheFake) {
  fakes::ZooKeeperEnsemble fake;
  EXPECT_TRUE(fake.put("/east/IDEALSTATES/t_OFFLINE", "the ideal state"));
  const Address address = free_loopback_address();
  EXPECT_TRUE(
      bed.add_node("zk", [&](Runtime& runtime) { return fake.make_member(runtime, 0, address); })
          .start());
  const std::string output = run_shell(address,
                                       "ls -s /\nls -R /east\nget -s /east/IDEALSTATES/t_OFFLINE\n"
                                       "getAcl /east\nsync /\ncreate /a one\ncreate /a/b\n"
                                       "create -s -e /n\nset /east two\ndeleteall /a\nget /a\n");
  for (const char* text : {"[east, zookeeper]", "/east/IDEALSTATES\n", "the ideal state",
                           "dataLength = 15", "'world,'anyone", "Sync is OK", "Created /a/b",
                           "Created /n0000000003", "Node does not exist: /a"}) {
    EXPECT_THAT(output, HasSubstr(text));
  }
  EXPECT_EQ(fake.get("/east"), "two");
  EXPECT_EQ(fake.session_count(), 0);
}

TEST_F(RealPrograms, AMirrorOutlivesARealServersDeathAndTheLossOfItsData) {
  RealZooKeeper real;
  // The first address is refused, and the second needs resolving.
  const ZkAddress address{{free_loopback_address(), {"localhost", real.address.port}}};
  ZkSession session(bed.client(), {.address = address, .timeout = 4s});
  ZkMirror mirror(session);
  mirror.watch("/c", 1);
  const auto add = [&](const std::string& name) {
    ZkSession writer(bed.client(), {.address = {{real.address}}, .timeout = 4s});
    EXPECT_EQ(bed.run(create_with_parents(writer, {.path = "/c/" + name}, world.now() + 40s)).code,
              ZkCode::ok);
    EXPECT_TRUE(comes_to_hold([&] { return mirror.find("/c/" + name) && mirror.is_settled(); }));
    return mirror.children("/c");
  };
  EXPECT_THAT(add("first"), testing::ElementsAre("first"));
  real.kill();
  real.start();
  EXPECT_THAT(add("second"), testing::ElementsAre("first", "second"));
  real.kill();
  real.wipe();
  real.start();
  EXPECT_THAT(add("third"), testing::ElementsAre("third"));

  std::ignore = run_shell(real.address, "create /c/secret x world:anyone:w\n");
  ASSERT_TRUE(comes_to_hold([&] { return mirror.find("/c/secret") != nullptr; }));
  EXPECT_EQ(mirror.find("/c/secret")->failure, ZkCode::no_auth);
}

}  // namespace
}  // namespace cuvee
