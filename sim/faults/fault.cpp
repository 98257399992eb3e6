#include "sim/faults/fault.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/faults/grammar.h"
#include "sim/faults/words.h"
#include "sim/kernel/links.h"

namespace cuvee::sim {
namespace {

/// Faults are applied at our end of a link, so a link must have such an end.
Status check_spares_real_nodes(const Fault& fault, Reach reach, const NodeSet& nodes,
                               const Roster& roster) {
  if (fault.kind == FaultKind::expire) {
    CUVEE_TRY(roster.check_fake(fault.peer));
  }
  const auto is_far = [&](const std::string& node) { return roster.far_ends().contains(node); };
  const auto far = std::ranges::find_if(nodes, is_far);
  if (far != nodes.end() && reach != Reach::any) {
    return roster.check_fake(cluster_of_node(*far));
  }
  const auto is_not_ours = [&](const std::string& node) {
    return is_far(node) || node == outside_name;
  };
  if (const Result<NodeSet> peers = roster.resolve(fault.peer);
      peers && (far != nodes.end() || std::ranges::any_of(*peers, is_far)) &&
      std::ranges::all_of(nodes, is_not_ours) && std::ranges::all_of(*peers, is_not_ours)) {
    return invalid(
        fmt::format("no link between '{}' and '{}' has a node of this scenario at one end",
                    fault.target, fault.peer));
  }
  return {};
}

bool is_in_reach(Reach reach, Role role) {
  switch (reach) {
    case Reach::servers:
      return role == Role::server;
    case Reach::brokers:
      return role == Role::broker;
    case Reach::servers_and_brokers:
      return role == Role::server || role == Role::broker;
    case Reach::zookeeper_clients:
      return role != Role::zookeeper;
    default:
      return true;
  }
}

std::string write_operand(Operand operand, const Fault& fault) {
  switch (operand) {
    case Operand::nodes:
    case Operand::maybe_nodes:
      return fault.target;
    case Operand::peer:
    case Operand::cluster:
      return fault.peer;
    case Operand::span:
    case Operand::offset:
      return write_duration(fault.amount);
    case Operand::rate:
      return write_rate(fault.bytes_per_second);
    case Operand::code:
      return fmt::format("{}{}", fault.http ? "http " : "", fault.code);
    case Operand::table:
      return fmt::format("{}/{}", fault.target, fault.table);
    default:
      return {};
  }
}

}  // namespace

std::string to_string(const Fault& fault) {
  const FaultGrammar& grammar = grammar_of(fault.kind);
  std::string text(grammar.name());
  const auto add = [&text](std::string_view lead, std::string_view word) {
    if (!word.empty()) {
      text.append(lead).append(word);
    }
  };
  for (const Operand operand : grammar.operands) {
    add(" ", write_operand(operand, fault));
  }
  add(" ", fault.segment);
  add(" jitter ", fault.jitter > 0s ? write_duration(fault.jitter) : "");
  add(" times ", fault.times ? std::to_string(*fault.times) : "");
  add(" table ", grammar.site == Site::requests ? fault.table : "");
  add(" for ", fault.duration ? write_duration(*fault.duration) : "");
  return text;
}

std::string to_string(const Trigger& trigger) {
  return fmt::format("{} {}{}{}", trigger.node, event_name(trigger.event),
                     trigger.detail.empty() ? "" : " ", trigger.detail);
}

Result<NodeSet> nodes_under(const Fault& fault, const Roster& roster) {
  const Reach reach = fault.http ? Reach::brokers : grammar_of(fault.kind).reach;
  CUVEE_ASSIGN(NodeSet nodes, roster.resolve(fault.target));
  CUVEE_TRY(check_spares_real_nodes(fault, reach, nodes, roster));
  std::erase_if(nodes, [&](const std::string& node) {
    if (roster.far_ends().contains(node)) {
      return false;
    }
    return node == outside_name ? reach != Reach::any && reach != Reach::zookeeper_clients
                                : !is_in_reach(reach, (*roster.find(node))->role);
  });
  if (nodes.empty()) {
    constexpr std::string_view kinds[] = {
        "links", "nodes", "servers", "servers and brokers", "brokers", "ZooKeeper's clients"};
    return invalid(fmt::format("'{}{}' acts on {}, and '{}' has none",
                               grammar_of(fault.kind).name(), fault.http ? " http" : "",
                               kinds[static_cast<int>(reach)], fault.target));
  }
  return nodes;
}

}  // namespace cuvee::sim
