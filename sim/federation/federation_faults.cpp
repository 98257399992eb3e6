#include <algorithm>
#include <set>

#include "sim/federation/changes.h"
#include "sim/federation/federation.h"

namespace cuvee::sim {
namespace {

fakes::RequestFault request_fault_of(const ActiveFault& active) {
  using Kind = fakes::RequestFault::Kind;
  const Fault& fault = active.fault;
  const Fault bare{
      .kind = fault.kind, .target = fault.target, .code = fault.code, .http = fault.http};
  const Kind failure = fault.kind == FaultKind::garble ? Kind::garble
                       : fault.http                    ? Kind::fail_http
                                                       : Kind::fail;
  return {.kind = fault.kind == FaultKind::slow ? Kind::slow : failure,
          .delay = fault.amount,
          .code = fault.code,
          .times = fault.times,
          .table = fault.table,
          .reason = "Injected by the fault '" + to_string(bare) + "'",
          .id = active.id};
}

}  // namespace

void Federation::faults_changed() {
  for (auto& [node, instance] : instances_) {
    apply_to_instance(node, instance);
  }
  if (!injector_.in_force().empty()) {
    last_fault_given_ = std::max(last_fault_given_, injector_.in_force().back().id);
  }
  for (auto& [name, cluster] : clusters_) {
    apply_to_ensemble(cluster);
  }
  if (fault_listener_) {
    fault_listener_();
  }
}

void Federation::apply_to_instance(const std::string& node, Instance& instance) {
  std::set<std::uint64_t> kept;
  std::set<fakes::SegmentKey> offline;
  for (const ActiveFault& active : injector_.in_force()) {
    const Site site = grammar_of(active.fault.kind).site;
    if (!active.nodes.contains(node)) {
      continue;
    }
    kept.insert(active.id);
    if (site == Site::replicas) {
      for (std::string& table : tables_under(active.fault)) {
        offline.insert({std::move(table), active.fault.segment});
      }
    } else if (site == Site::requests && active.id > last_fault_given_) {
      instance.knobs->request_faults.push_back(request_fault_of(active));
    }
  }
  const auto has_ended = [&kept](const auto& fault) { return !kept.contains(fault.id); };
  std::erase_if(instance.knobs->request_faults, has_ended);
  if (offline != instance.knobs->offline) {
    instance.knobs->offline = std::move(offline);
    if (fakes::Server* program = server(node)) {
      program->knobs_changed();
    }
  }
}

bool Federation::holds_offline(const std::string& node, const fakes::SegmentKey& key) const {
  const std::set<fakes::SegmentKey>& offline = instances_.at(node).knobs->offline;
  return offline.contains(key) || offline.contains({key.table, ""});
}

bool Federation::is_spent(const ActiveFault& active) const {
  const auto has_turns_left = [&](const std::string& node) {
    return std::ranges::any_of(instances_.at(node).knobs->request_faults, [&](const auto& given) {
      return given.id == active.id && given.times != 0;
    });
  };
  return active.fault.times && std::ranges::none_of(active.nodes, has_turns_left);
}

void Federation::apply_to_ensemble(FakeCluster& cluster) {
  cluster.ensemble.set_contact([this, &cluster](std::size_t from, std::size_t to) {
    return in_contact(cluster.zookeepers[from], cluster.zookeepers[to]);
  });
  for (const Roster::Member& member : roster_.members()) {
    cluster.ensemble.set_lag(member.name, injector_.total(FaultKind::lag, member.name));
  }
  const std::string outside(outside_name);
  cluster.ensemble.set_lag(outside, injector_.total(FaultKind::lag, outside));
}

bool Federation::in_contact(const std::string& from, const std::string& to) const {
  if (from == to) {
    return !injector_.is_under(FaultKind::pause, from);
  }
  const LinkCondition link = injector_.condition(from, to);
  return !link.silent && !link.refused;
}

void Federation::expire_sessions(const NodeSet& nodes, const std::string& cluster) {
  for (const std::string& node : nodes) {
    clusters_.at(cluster).ensemble.expire(node);
  }
}

}  // namespace cuvee::sim
