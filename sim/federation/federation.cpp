#include "sim/federation/federation.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/federation/changes.h"

namespace cuvee::sim {
namespace {

constexpr Duration start_time_max = 60s;

}  // namespace

Task<bool> await_condition(Runtime& runtime, std::function<bool()> condition, Duration limit) {
  const Instant begin = runtime.now();
  while (!condition()) {
    const Duration waited = runtime.now() - begin;
    if (waited >= limit || !co_await runtime.sleep(std::clamp<Duration>(waited / 8, 1ms, 250ms))) {
      co_return false;
    }
  }
  co_return true;
}

Task<Status> Federation::start() {
  CUVEE_CO_TRY(co_await start_all(Role::zookeeper));
  CUVEE_CO_TRY(co_await start_all(Role::server));
  for (const Fault& fault : first_faults_) {
    CUVEE_CO_TRY(co_await injector_.apply(fault));
  }
  CUVEE_CO_TRY(co_await start_all(Role::broker));
  // Controllers start last, so that they find the instances live and the stored views right.
  CUVEE_CO_TRY(co_await start_all(Role::controller));
  for (const Fault& fault : first_faults_) {
    co_await await_offline(*this, fault);
  }
  co_return {};
}

Task<Status> Federation::start_all(Role role) {
  std::vector<const Roster::Member*> starting;
  for (const Roster::Member& member : roster_.members()) {
    if (member.role == role) {
      CUVEE_CO_TRY(injector_.boot(member.name));
      starting.push_back(&member);
    }
  }
  Status status;
  const auto is_done = [&](const Roster::Member* member) {
    if (const Broker* program = role == Role::broker ? broker(member->name) : nullptr;
        program != nullptr && program->failure()) {
      status = invalid(fmt::format("{}: {}", member->name, program->failure()->message));
      return true;
    }
    return !reaches_zookeeper(member->name, member->cluster) ||
           testbed_.find_node(member->name)->program()->is_ready();
  };
  const auto all_are_done = [&] {
    std::erase_if(starting, is_done);
    return starting.empty();
  };
  // A delay or a throttle may rightly keep a node from ever being ready.
  if (!co_await await_condition(testbed_.client(), all_are_done, start_time_max) &&
      injector_.in_force().empty()) {
    co_return invalid(
        fmt::format("{} was not ready after {}", starting[0]->name, to_string(start_time_max)));
  }
  co_return status;
}

Task<> Federation::stop() {
  for (const Role role : {Role::controller, Role::broker, Role::server, Role::zookeeper}) {
    Scope stopping(testbed_.client());
    for (const Roster::Member& member : roster_.members()) {
      if (member.role == role) {
        stopping.spawn(testbed_.find_node(member.name)->stop());
      }
    }
    co_await stopping.join();
  }
}

Task<Status> Federation::apply(Fault fault) {
  CUVEE_CO_TRY(co_await injector_.apply(fault));
  co_await await_offline(*this, std::move(fault));
  co_return {};
}

Address Federation::address(std::string_view node) const {
  return placement_.address(**roster_.find(node), false);
}

Address Federation::http_address(std::string_view node) const {
  const Roster::Member& member = **roster_.find(node);
  return placement_.address(member, member.role == Role::server);
}

const std::string& Federation::instance_id(const std::string& node) const {
  return instances_.at(node).id;
}

const BrokerConfig& Federation::broker_config(const std::string& node) const {
  return *instances_.at(node).config;
}

Broker* Federation::broker(std::string_view node) const {
  return dynamic_cast<Broker*>(testbed_.find_node(node)->program());
}

fakes::Server* Federation::server(std::string_view node) const {
  return dynamic_cast<fakes::Server*>(testbed_.find_node(node)->program());
}

bool Federation::is_running(std::string_view node) const {
  const Node& machine = *testbed_.find_node(node);
  return machine.is_up() && !machine.is_paused();
}

bool Federation::reaches_zookeeper(const std::string& node, const std::string& cluster) const {
  if (!clusters_.contains(cluster)) {
    const std::string far_end = group_name(cluster, Role::zookeeper);
    return is_running(node) && in_contact(node, far_end) && in_contact(far_end, node);
  }
  const std::vector<std::string>& members = clusters_.at(cluster).zookeepers;
  const auto are_linked = [this](const std::string& one, const std::string& other) {
    return is_running(one) && is_running(other) && in_contact(one, other) && in_contact(other, one);
  };
  return std::ranges::any_of(members, [&](const std::string& member) {
    const auto near = [&](const std::string& other) { return are_linked(member, other); };
    return are_linked(node, member) &&
           2 * static_cast<std::size_t>(std::ranges::count_if(members, near)) > members.size();
  });
}

}  // namespace cuvee::sim
