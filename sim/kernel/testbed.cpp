#include "sim/kernel/testbed.h"

namespace cuvee::sim {

Testbed::Testbed(World& world, std::uint64_t seed, ZooKeeperOpener open_zookeeper)
    : world_(world),
      random_(seed),
      open_zookeeper_(std::move(open_zookeeper)),
      trace_(world),
      links_(world, trace_, random_.derive("links")),
      client_network_(links_.network_of(std::string(outside_name))),
      client_(make_runtime(std::string(outside_name), 1, *client_network_)) {}

Testbed::~Testbed() { links_.set_tap(nullptr); }

Node& Testbed::add_node(const std::string& name, ProgramFactory factory) {
  const auto [node, added] = nodes_.try_emplace(name, *this, name, std::move(factory));
  CUVEE_ASSERT(added, "node names differ");
  return node->second;
}

Node* Testbed::find_node(std::string_view name) {
  const auto found = nodes_.find(name);
  return found != nodes_.end() ? &found->second : nullptr;
}

bool Testbed::try_run(Task<> task, Duration limit) {
  Scope scope(*client_);
  scope.spawn(std::move(task));
  return run_until([&] { return scope.size() == 0; }, limit);
}

void Testbed::run_for(Duration duration) {
  run_until([] { return false; }, duration);
}

bool Testbed::run_until(const std::function<bool()>& condition, Duration limit) {
  return world_.run_until(condition, world_.now() + limit);
}

std::unique_ptr<Runtime> Testbed::make_runtime(const std::string& name, std::uint64_t start,
                                               Network& network) {
  return std::make_unique<Runtime>(Runtime::Setup{
      .name = name,
      .random = random_.derive("nodes").derive(name).derive(start),
      .world = world_,
      .network = network,
      .journal = trace_,
      .open_zookeeper = open_zookeeper_,
  });
}

}  // namespace cuvee::sim
