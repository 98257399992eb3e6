#include "../../unit/zookeeper/hosted_ensemble.h"
#include "broker/zookeeper/zookeeper_mirror.h"
#include "broker/zookeeper/zookeeper_wire.h"
#include "fakes/zookeeper/tree.h"
#include "sim/kernel/simulation.h"
#include "tests/support/property.h"

namespace cuvee {
namespace {

Random any_random() { return Random(*rc::gen::noShrink(rc::gen::arbitrary<std::uint64_t>())); }

std::string any_path(Random& random, std::uint64_t depth) {
  std::string path;
  for (; depth > 0; --depth) {
    path += std::array{"/a", "/a.b", "/b"}[random.below(3)];
  }
  return path;
}

ZkRequest any_write(Random& random) {
  ZkRequest request{
      .op = std::array{ZkOp::create, ZkOp::create, ZkOp::set, ZkOp::remove}[random.below(4)],
      .path = any_path(random, 1 + random.below(2))};
  if (request.op != ZkOp::remove) {
    request.data = std::string(random.below(4), '\xff');
  }
  request.ephemeral = request.op == ZkOp::create && random.percent(20);
  return request;
}

std::string describe_tree(const fakes::ZkTree& tree) {
  std::string text;
  for (const auto& [path, node] : tree.nodes()) {
    for (const ZkOp op : {ZkOp::get, ZkOp::children}) {
      text += encode_zk_reply({}, {.op = op}, tree.read({.op = op, .path = path}));
    }
  }
  return text;
}

TEST(ZooKeeperProperty, MultisCrossTheWireWholeAndThoseThatFailLeaveNoTrace) {
  check_property([] {
    Random random = any_random();
    fakes::ZkTree tree;
    for (int round = 0; round < 30; ++round) {
      ZkRequest multi{.op = ZkOp::multi};
      for (std::uint64_t steps = random.below(4); steps > 0; --steps) {
        multi.steps.push_back(any_write(random));
      }
      const std::string asked = encode_zk_request(round, multi);
      RC_ASSERT(encode_zk_request(round, decode_zk_call(asked)->request) == asked);
      RC_ASSERT(!decode_zk_call(asked.substr(0, random.below(asked.size()))));

      const std::string before = describe_tree(tree);
      const ZkReply reply = tree.apply({multi, 1, round}).reply;
      RC_ASSERT(reply.ok() || describe_tree(tree) == before);

      const std::string answered = encode_zk_reply({}, multi, reply);
      RC_ASSERT(encode_zk_reply({}, multi, *decode_zk_reply(answered, ZkOp::multi)) == answered);
      RC_ASSERT(!decode_zk_reply(answered.substr(0, random.below(answered.size())), ZkOp::multi));
    }
    std::ignore = tree.apply({{.op = zk_op::close}, 1});
    for (const auto& [path, node] : tree.nodes()) {
      RC_ASSERT(node.stat.ephemeral_owner == 0);
    }
  });
}

/// The leaves under "/a", from a mirror or from the ensemble.
template <class Source, class Read>
std::string describe_leaves(const Source& source, Read read) {
  std::string text;
  for (const std::string& table : source.children("/a")) {
    const std::string parent = znode_child("/a", table);
    text += parent + ":";
    for (const std::string& leaf : source.children(parent)) {
      text += leaf + "=" + read(znode_child(parent, leaf)) + " ";
    }
  }
  return text;
}

void disturb(HostedEnsemble& zk, Random& random) {
  sim::Node& member = zk.member(random.below(3));
  switch (random.below(8)) {
    case 0:
      member.crash();
      break;
    case 1:
      zk.expire("client");
      break;
    case 2:
      zk.set_silent(random.percent(30));
      break;
    case 3:
      zk.set_lag("client", random.between(0s, 200ms) * random.below(2));
      break;
    default:
      RC_ASSERT(member.start().has_value());
  }
}

TEST(ZooKeeperProperty, ASettledMirrorIsTheTreeAtOneMomentAndInTheEndTheLast) {
  check_property([] {
    Random random = any_random();
    sim::Simulation sim(random.next());
    HostedEnsemble zk(sim, 3);
    ZkSession session(sim.client(), {.address = zk.address, .in_flight_max = 1 + random.below(5)});
    ZkMirror mirror(session);
    mirror.watch("/a", 2);
    const auto mirrored = [&] {
      return describe_leaves(mirror, [&](const auto& path) { return mirror.find(path)->data; });
    };
    const auto stored = [&] {
      return describe_leaves(zk, [&](const auto& path) { return *zk.get(path); });
    };
    std::set<std::string> history{""};
    zk.observe([&](std::string_view, const std::string*) { history.insert(stored()); });
    for (int step = 0; step < 60; ++step) {
      if (random.percent(20)) {
        disturb(zk, random);
      } else if (random.percent(30)) {
        zk.remove("/a" + any_path(random, random.below(3)));
      } else {
        zk.write("/a" + any_path(random, 2), std::to_string(step));
      }
      sim.run_for(random.between(0s, random.percent(5) ? 40s : 100ms));
      RC_ASSERT(!mirror.is_settled() || history.contains(mirrored()));
    }
    zk.set_silent(false);
    for (std::size_t index = 0; index < 3; ++index) {
      RC_ASSERT(zk.member(index).start().has_value());
    }
    sim.run_for(15s);
    RC_ASSERT(mirror.is_settled());
    RC_ASSERT(mirrored() == stored());
  });
}

}  // namespace
}  // namespace cuvee
