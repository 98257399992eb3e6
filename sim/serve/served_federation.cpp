#include "sim/serve/served_federation.h"

#include <fmt/format.h>

#include "sim/federation/loading.h"
#include "sim/kernel/zookeeper_client.h"

namespace cuvee::sim {
namespace {

/// The number of recent events that a `log` step can still search.
constexpr std::size_t served_events_kept = 4'000;

std::string_view state_of(const Node& node) {
  if (!node.is_up()) {
    return "down";
  }
  if (node.is_paused()) {
    return "paused";
  }
  return node.program()->is_ready() ? "ready" : "not ready";
}

}  // namespace

ServedFederation::ServedFederation(World& world, const ServeSettings& settings, Signal& changed)
    : changed_(changed),
      reader_(settings.scenario, reader_hooks),
      // ZooKeeper's C client is not used, since it needs a relay and so twice the sockets for each
      // link.
      testbed_(world, settings.scenario.seed, open_simulated_zookeeper),
      scope_(testbed_.client()) {
  testbed_.links().listen_on(settings.listen_host);
  testbed_.trace().keep_latest(served_events_kept);
  if (settings.on_event) {
    subscription_ = testbed_.trace().subscribe(settings.on_event);
  }
}

Read<> ServedFederation::start(const ServeSettings& settings, std::uint32_t predecessors) {
  auto created = Federation::create(testbed_, settings.scenario, settings.placement);
  if (!created) {
    started_ = invalid(to_string(created.error()));
    return created.error();
  }
  federation_ = std::move(*created);
  for (auto& [name, cluster] : federation_->clusters()) {
    cluster.ensemble.succeed(predecessors);
    cluster.ensemble.observe([this, name](std::string_view path, const std::string* data) {
      if (data != nullptr) {
        reader_.tables().learn(name, path, *data);
      }
    });
  }
  runner_.emplace(*federation_, nullptr);
  scope_.spawn(start_nodes());
  return {};
}

Task<> ServedFederation::start_nodes() {
  started_ = co_await federation_->start();
  changed_.notify();
}

Read<std::vector<Step>> ServedFederation::read(const Yaml& steps) {
  // Steps that are refused must leave no names behind.
  StepReader reader = spare_reader();
  std::vector<Step> list;
  if (steps.kind == Yaml::Kind::list) {
    CUVEE_ASSIGN(list, reader.read_list(steps));
  } else {
    CUVEE_ASSIGN(list.emplace_back(), reader.read(steps));
  }
  reader_ = std::move(reader);
  return list;
}

Result<std::string> ServedFederation::place_table(const std::string& table) {
  CUVEE_TRY(reader_.tables().check_anywhere(table));
  std::vector<std::string> places;
  for (const std::string& cluster : federation_->roster().clusters()) {
    if (reader_.tables().find(cluster, table)) {
      places.push_back(fmt::format("{}/{}", cluster, table));
    }
  }
  if (places.empty()) {
    return invalid(fmt::format("'{}' is a logical table; name one of its members", table));
  }
  if (places.size() > 1) {
    return invalid(fmt::format("say which table is meant: {}", fmt::join(places, " or ")));
  }
  return places.front();
}

void ServedFederation::begin(std::shared_ptr<StepBatch> batch) {
  scope_.spawn(perform(std::move(batch)));
}

Task<> ServedFederation::perform(std::shared_ptr<StepBatch> batch) {
  for (Step& step : batch->steps) {
    batch->results.push_back(co_await runner_->run(std::move(step)));
    if (!batch->results.back().problems.empty()) {
      break;
    }
  }
  batch->has_ended = true;
  changed_.notify();
}

Json ServedFederation::status() const {
  Json status = {{"nodes", Json::array()}, {"faults", Json::array()}};
  for (const Roster::Member& member : federation_->roster().members()) {
    status["nodes"].push_back({{"name", member.name},
                               {"state", state_of(*federation_->testbed().find_node(member.name))},
                               {"address", to_string(federation_->address(member.name))}});
  }
  for (const ActiveFault& active : federation_->injector().in_force()) {
    if (!federation_->is_spent(active)) {
      status["faults"].push_back(to_string(active.fault));
    }
  }
  return status;
}

}  // namespace cuvee::sim
