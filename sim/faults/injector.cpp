#include "sim/faults/injector.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "broker/base/containers.h"
#include "broker/base/error_prefix.h"
#include "sim/faults/words.h"
#include "sim/kernel/testbed.h"

namespace cuvee::sim {
namespace {

bool covers_path(const ActiveFault& active, const std::string& from, const std::string& to) {
  return (active.nodes.contains(from) && active.peers.contains(to)) ||
         (grammar_of(active.fault.kind).site != Site::one_way_link && active.nodes.contains(to) &&
          active.peers.contains(from));
}

void worsen(LinkCondition& condition, const Fault& fault) {
  if (fault.kind == FaultKind::delay) {
    condition.latency = std::min(condition.latency + fault.amount, duration_max);
    condition.jitter = std::min(condition.jitter + fault.jitter, duration_max);
  } else if (fault.kind == FaultKind::throttle) {
    std::uint64_t& rate = condition.bytes_per_second;
    rate = rate == 0 ? fault.bytes_per_second : std::min(rate, fault.bytes_per_second);
  } else if (fault.kind == FaultKind::refuse) {
    condition.refused = true;
  } else {
    condition.silent = true;
  }
}

}  // namespace

NetworkSpec NetworkSpec::with_simulation_defaults() const {
  return {local.value_or(1ms), remote.value_or(20ms), jitter_percent.value_or(10),
          split_percent.value_or(3)};
}

Injector::Injector(Testbed& testbed, const Roster& roster, Host& host, NetworkSpec network)
    : testbed_(testbed), roster_(roster), host_(host), network_(network), scope_(testbed.client()) {
  subscription_ = testbed_.trace().subscribe(std::bind_front(&Injector::on_event, this));
  testbed_.links().set_conditions(std::bind_front(&Injector::condition, this));
}

Injector::~Injector() {
  testbed_.links().set_conditions([](const auto&, const auto&) { return LinkCondition{}; });
}

Task<Status> Injector::apply(Fault fault) {
  CUVEE_CO_ASSIGN(const ActiveFault active, resolve(fault));
  const FaultGrammar& grammar = grammar_of(fault.kind);
  testbed_.client().mark({.kind = EventKind::fault_begin,
                          .text = to_string(fault),
                          .is_outage = !grammar.can_last() && grammar.excuse != Excuse::nothing});
  forget(std::bind_front(&Host::is_spent, &host_));
  const FaultKind kind = fault.kind;
  if (kind == FaultKind::crash || kind == FaultKind::stop || kind == FaultKind::restart) {
    release(active.nodes, {FaultKind::pause});
  }
  if (kind == FaultKind::expire) {
    host_.expire_sessions(active.nodes, fault.peer);
  } else if (kind == FaultKind::heal) {
    release(active.nodes, {});
  } else if (kind == FaultKind::start) {
    release(active.nodes, {FaultKind::crash, FaultKind::stop, FaultKind::restart});
  } else if (kind == FaultKind::restart && !fault.duration) {
    for (const std::string& node : active.nodes) {
      testbed_.find_node(node)->crash();
    }
    release(active.nodes, {FaultKind::crash, FaultKind::stop, FaultKind::restart});
  } else {
    in_force_.emplace_back(active).id = ++last_id_;
    if (fault.duration) {
      in_force_.back().timer = scope_.spawn(end_later(last_id_, *fault.duration));
    }
  }
  CUVEE_CO_TRY(enforce());

  // A node that drains is down, or up again, only once it has finished.
  const bool awaits_drain =
      kind == FaultKind::stop || kind == FaultKind::start || kind == FaultKind::heal;
  const auto is_stopping = [this](const std::string& node) { return stopping_.contains(node); };
  while (awaits_drain && std::ranges::any_of(active.nodes, is_stopping)) {
    if (const Wake wake = co_await stopped_.wait(); wake != Wake::notified) {
      co_return to_error(wake);
    }
  }
  co_return {};
}

Result<ActiveFault> Injector::resolve(const Fault& fault) const {
  ActiveFault active{.fault = fault};
  NodeSet all = roster_.far_ends();
  for (const Roster::Member& member : roster_.members()) {
    all.insert(member.name);
  }
  if (fault.kind == FaultKind::heal && fault.target.empty()) {
    all.emplace(outside_name);
    return ActiveFault{.fault = fault, .nodes = std::move(all)};
  }
  CUVEE_ASSIGN(active.nodes, nodes_under(fault, roster_));
  if (grammar_of(fault.kind).site == Site::all_links) {
    std::ranges::set_difference(all, active.nodes, std::inserter(active.peers, active.peers.end()));
  } else if (grammar_of(fault.kind).is_on_links()) {
    CUVEE_ASSIGN(active.peers, roster_.resolve(fault.peer));
  } else if (fault.kind == FaultKind::expire) {
    CUVEE_TRY(roster_.check_cluster(fault.peer));
  }
  return active;
}

void Injector::release(const NodeSet& nodes, std::initializer_list<FaultKind> kinds) {
  const auto is_released = [&nodes](const std::string& node) { return nodes.contains(node); };
  for (ActiveFault& active : in_force_) {
    const FaultKind kind = active.fault.kind;
    if (kinds.size() == 0 || std::ranges::find(kinds, kind) != kinds.end()) {
      std::erase_if(active.nodes, is_released);
      if (grammar_of(kind).site != Site::all_links) {
        std::erase_if(active.peers, is_released);
      }
    }
  }
  forget([](const ActiveFault& active) {
    return active.nodes.empty() ||
           (grammar_of(active.fault.kind).is_on_links() && active.peers.empty());
  });
}

void Injector::forget(const std::function<bool(const ActiveFault&)>& is_over) {
  for (auto active = in_force_.begin(); active != in_force_.end();) {
    const bool ends = is_over(*active);
    if (ends && active->timer) {
      scope_.cancel(*active->timer);
    }
    active = ends ? in_force_.erase(active) : std::next(active);
  }
}

Status Injector::boot(const std::string& node) {
  booted_.insert(node);
  return enforce_on(node);
}

Status Injector::enforce() {
  testbed_.links().set_conditions(std::bind_front(&Injector::condition, this));
  host_.faults_changed();
  Status outcome;
  for (const Roster::Member& member : roster_.members()) {
    if (Status status = enforce_on(member.name); !status) {
      outcome = std::move(status);
    }
  }
  return outcome;
}

Status Injector::enforce_on(const std::string& name) {
  Node& node = *testbed_.find_node(name);
  node.set_skew(std::chrono::floor<std::chrono::milliseconds>(total(FaultKind::skew, name)));
  if (is_under(FaultKind::crash, name) || is_under(FaultKind::restart, name)) {
    node.crash();
  } else if (stopping_.contains(name) || !booted_.contains(name)) {
    return {};
  } else if (!is_under(FaultKind::stop, name)) {
    CUVEE_TRY(prefixed(node.start(), "{} cannot start: ", name));
    is_under(FaultKind::pause, name) ? node.pause() : node.resume();
  } else if (node.is_up()) {
    stopping_.insert(name);
    scope_.spawn(stop_node(name));
  }
  return {};
}

bool Injector::is_under(FaultKind kind, const std::string& node) const {
  return std::ranges::any_of(in_force_, [&](const ActiveFault& active) {
    return active.fault.kind == kind && active.nodes.contains(node);
  });
}

Duration Injector::total(FaultKind kind, const std::string& node) const {
  Duration sum{0};
  for (const ActiveFault& active : in_force_) {
    if (active.fault.kind == kind && active.nodes.contains(node)) {
      sum = std::clamp(sum + active.fault.amount, -offset_max, offset_max);
    }
  }
  return sum;
}

// The tasks below have no caller to tell when a node cannot start. The node logs that itself.

Task<> Injector::stop_node(std::string name) {
  co_await testbed_.find_node(name)->stop();
  stopping_.erase(name);
  std::ignore = enforce_on(name);
  stopped_.notify();
}

Task<> Injector::end_later(std::uint64_t id, Duration duration) {
  if (!co_await testbed_.client().sleep(duration)) {
    co_return;
  }
  if (const auto active = std::ranges::find(in_force_, id, &ActiveFault::id);
      active != in_force_.end()) {
    testbed_.client().mark({EventKind::fault_end, to_string(active->fault)});
    in_force_.erase(active);
    std::ignore = enforce();
  }
}

Task<> Injector::fire(Fault fault) { std::ignore = co_await apply(std::move(fault)); }

Status Injector::arm(Fault fault, const Trigger& trigger) {
  CUVEE_TRY(resolve(fault));
  CUVEE_ASSIGN(NodeSet watched, roster_.resolve(trigger.node));
  armed_.push_back({std::move(fault), trigger, std::move(watched)});
  return {};
}

void Injector::on_event(const TraceEvent& event) {
  for (auto armed = armed_.begin(); armed != armed_.end();) {
    if (event.kind == armed->trigger.event && armed->watched.contains(event.node) &&
        detail_of(event).find(armed->trigger.detail) != std::string::npos) {
      scope_.spawn(fire(std::move(armed->fault)));
      armed = armed_.erase(armed);
    } else {
      ++armed;
    }
  }
}

std::vector<std::string> Injector::disarm() {
  return transformed(std::exchange(armed_, {}), [](const Armed& armed) {
    return fmt::format("{} on {}", to_string(armed.fault), to_string(armed.trigger));
  });
}

LinkCondition Injector::condition(const std::string& from, const std::string& to) const {
  const bool is_local =
      from == outside_name || to == outside_name || cluster_of_node(from) == cluster_of_node(to);
  LinkCondition condition;
  condition.latency = (is_local ? network_.local : network_.remote).value_or(0s);
  condition.jitter = condition.latency * network_.jitter_percent.value_or(0) / 100;
  condition.split_percent = network_.split_percent.value_or(0);
  for (const ActiveFault& active : in_force_) {
    if (covers_path(active, from, to)) {
      worsen(condition, active.fault);
    }
  }
  return condition;
}

}  // namespace cuvee::sim
