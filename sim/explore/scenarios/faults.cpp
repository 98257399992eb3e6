#include "sim/explore/scenarios/faults.h"

#include <utility>

#include "sim/faults/grammar.h"

namespace cuvee::sim {
namespace {

class FaultMaker {
 public:
  FaultMaker(const std::string& cluster, const ShadowState& shadow, Dice& dice)
      : cluster_(cluster), shadow_(shadow), dice_(dice) {}

  Fault make(FaultKind kind) {
    Fault fault{.kind = kind};
    choose_nodes(fault);
    choose_amounts(fault);
    if (grammar_of(kind).can_last() && dice_.percent(kind == FaultKind::restart ? 30 : 70)) {
      fault.duration = dice_.percent(70) ? dice_.span(500ms, 60s) : dice_.span(2ms, 500ms);
    }
    return fault;
  }

 private:
  /// One node of the role, or all of them.
  std::string in_cluster(Role role, const std::string& cluster) {
    const std::vector<std::string> nodes = shadow_.nodes(role, cluster);
    if (nodes.empty()) {
      return cluster;
    }
    if (nodes.size() == 1 || dice_.percent(role == Role::zookeeper ? 50 : 80)) {
      return dice_.pick(nodes);
    }
    return group_name(cluster, role);
  }

  std::string some_broker() {
    const auto& clusters = shadow_.scenario.clusters;
    return in_cluster(Role::broker, (dice_.percent(75) ? clusters[0] : dice_.pick(clusters)).name);
  }

  std::string anything() {
    const Role role = dice_.one_of({Role::server, Role::server, Role::server, Role::zookeeper,
                                    Role::zookeeper, Role::controller, Role::broker});
    return dice_.percent(15) ? cluster_ : in_cluster(role, cluster_);
  }

  std::string some_watcher() {
    return dice_.percent(60) ? some_broker()
                             : in_cluster(dice_.one_of({Role::server, Role::controller}), cluster_);
  }

  void choose_link(Fault& fault) {
    const int kind = dice_.between(0, 9);
    if (kind < 2) {
      fault.target = shadow_.scenario.clusters[0].name;
      fault.peer = cluster_;
    } else if (kind < 8) {
      fault.target = some_broker();
      fault.peer = in_cluster(dice_.one_of({Role::server, Role::zookeeper}), cluster_);
    }
    // Whatever else is drawn, two sides that are the same have no link between them.
    for (int tries = 0; fault.target == fault.peer && tries < 5; ++tries) {
      fault.target = anything();
      fault.peer = anything();
    }
    if (dice_.percent(50)) {
      std::swap(fault.target, fault.peer);
    }
  }

  void choose_segment(Fault& fault) {
    if (shadow_.tables.empty()) {
      return;
    }
    const ShadowState::Table& table = dice_.pick(shadow_.tables);
    fault.target = table.cluster;
    fault.table = table.name;
    if (!table.segments.empty() && dice_.percent(70)) {
      fault.segment = dice_.pick(table.segments);
    }
  }

  void choose_nodes(Fault& fault) {
    using enum FaultKind;
    switch (fault.kind) {
      case partition:
      case cut:
      case refuse:
      case delay:
      case throttle:
        return choose_link(fault);
      case offline:
        return choose_segment(fault);
      case slow:
      case fail:
      case garble:
        fault.target = fault.kind != slow && dice_.percent(5) ? some_broker()
                                                              : in_cluster(Role::server, cluster_);
        break;
      case expire:
        fault.peer = cluster_;
        [[fallthrough]];
      case lag:
        fault.target = some_watcher();
        break;
      case heal:
        fault.target = dice_.percent(70) ? "" : anything();
        break;
      default:
        fault.target = anything();
    }
  }

  void choose_amounts(Fault& fault) {
    using enum FaultKind;
    if (fault.kind == delay) {
      fault.amount = dice_.span(10ms, 4s);
      fault.jitter = dice_.percent(40) ? dice_.span(5ms, 500ms) : 0ms;
    } else if (fault.kind == throttle) {
      fault.bytes_per_second = dice_.one_of({200, 1000, 10'000, 100'000});
    } else if (fault.kind == slow || fault.kind == lag) {
      fault.amount = dice_.span(100ms, 15s);
    } else if (fault.kind == skew) {
      fault.amount = dice_.one_of<Duration>({10min, -10min, 48h, -48h});
    } else if (fault.kind == fail) {
      fault.code = dice_.one_of({200, 210, 211, 230, 235, 235, 240, 245, 250});
    }
    if (grammar_of(fault.kind).site != Site::requests) {
      return;
    }
    if (dice_.percent(40)) {
      fault.times = dice_.between(1, 3);
    }
    if (!shadow_.tables.empty() && dice_.percent(10)) {
      fault.table = raw_table_name(dice_.pick(shadow_.tables).name);
    }
  }

  const std::string& cluster_;
  const ShadowState& shadow_;
  Dice& dice_;
};

}  // namespace

std::optional<Fault> draw_fault(FaultKind kind, const std::string& cluster,
                                const ShadowState& shadow, Dice& dice) {
  // The fault is written and parsed again, so that it is sure to be one that a file can hold.
  const std::string text = to_string(FaultMaker(cluster, shadow, dice).make(kind));
  Result<Fault, FaultError> fault = parse_fault(text, shadow.roster);
  return fault ? std::optional(*std::move(fault)) : std::nullopt;
}

std::optional<Fault> draw_outage(FaultKind kind, const std::string& broker,
                                 const std::string& cluster, const ShadowState& shadow,
                                 Dice& dice) {
  if (grammar_of(kind).can_last() && (broker.empty() || dice.percent(50))) {
    return draw_fault(kind, cluster, shadow, dice);
  }
  if (broker.empty()) {
    return std::nullopt;
  }
  return Fault{.kind = dice.one_of({FaultKind::partition, FaultKind::cut, FaultKind::refuse}),
               .target = broker,
               .peer = cluster + "/zk"};
}

Trigger draw_query_moment(const std::string& broker, const std::string& cluster, Dice& dice) {
  return dice.one_of<Trigger>({{broker, EventKind::query_begin},
                               {broker, EventKind::query_scatter},
                               {broker, EventKind::query_scatter},
                               {broker, EventKind::query_merge},
                               {cluster, EventKind::server_request},
                               {cluster, EventKind::server_reply}});
}

Trigger draw_change_moment(const std::string& broker, const std::string& cluster, bool is_rebalance,
                           Dice& dice) {
  return dice.one_of<Trigger>(
      {{cluster, is_rebalance ? EventKind::controller_rebalance : EventKind::controller_upload},
       {cluster, EventKind::controller_view},
       {cluster, is_rebalance ? EventKind::server_drop : EventKind::server_load},
       {cluster, EventKind::server_load},
       {broker, EventKind::catalog_snapshot},
       {broker, EventKind::zookeeper_session}});
}

}  // namespace cuvee::sim
