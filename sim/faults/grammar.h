#pragma once

#include <array>
#include <string_view>

#include "sim/faults/fault.h"

// The fault language as one table: how each kind of fault is written, what it acts on and what it
// excuses. The parser, the writer, the injector, the checker's feed and the generators all read it.

namespace cuvee::sim {

/// The part of the federation that a fault acts on.
enum class Site { link, one_way_link, all_links, process, requests, replicas, zookeeper, faults };
/// The nodes of its target that a fault applies to. Only `any` includes nodes of real clusters.
enum class Reach { any, nodes, servers, servers_and_brokers, brokers, zookeeper_clients };
/// The lateness that the checker must tolerate at a fault's nodes. With `outage`, messages may be
/// lost, so a cancel may miss, but a broker must still notice within its session timeout. With
/// `delay`, its view may also be stale by the fault's amount, and with `stall` by any time.
enum class Excuse { nothing, outage, delay, stall };
enum class Operand { none, nodes, peer, cluster, span, offset, rate, code, table, maybe_nodes };

/// The syntax and the traits of one kind of fault. A row cannot leave out a trait.
struct FaultGrammar {
  std::string_view usage;  ///< An example, which begins with the fault's name.
  Site site;
  Reach reach;
  Excuse excuse;
  std::array<Operand, 3> operands;
  std::string_view modifiers = "for";  ///< The words that may follow, each with a value.

  [[nodiscard]] std::string_view name() const { return usage.substr(0, usage.find(' ')); }
  /// Whether the fault can stay in force. Other faults, such as `expire`, are over at once.
  [[nodiscard]] bool can_last() const { return modifiers.ends_with("for"); }
  [[nodiscard]] bool is_on_links() const { return site <= Site::all_links; }
};

/// One row for each FaultKind, in the same order.
inline constexpr auto fault_grammars = [] {
  using enum Operand;
  using enum Excuse;
  constexpr std::string_view selectors = "times table for";
  return std::to_array<FaultGrammar>({
      {"partition A B", Site::link, Reach::any, outage, {nodes, peer}},
      {"cut A B", Site::one_way_link, Reach::any, outage, {nodes, peer}},
      {"isolate A", Site::all_links, Reach::any, outage, {nodes}},
      {"refuse A B", Site::link, Reach::any, outage, {nodes, peer}},
      {"delay A B 200ms", Site::link, Reach::any, delay, {nodes, peer, span}, "jitter for"},
      {"throttle A B 1MB/s", Site::link, Reach::any, stall, {nodes, peer, rate}},
      {"crash A", Site::process, Reach::nodes, outage, {nodes}},
      {"stop A", Site::process, Reach::nodes, outage, {nodes}},
      {"start A", Site::faults, Reach::nodes, nothing, {nodes}, ""},
      {"restart A", Site::process, Reach::nodes, outage, {nodes}},
      {"pause A", Site::process, Reach::nodes, stall, {nodes}},
      {"slow A 5s", Site::requests, Reach::servers, nothing, {nodes, span}, selectors},
      {"fail A 235", Site::requests, Reach::servers_and_brokers, nothing, {nodes, code}, selectors},
      {"garble A", Site::requests, Reach::servers_and_brokers, nothing, {nodes}, selectors},
      {"offline CLUSTER/TABLE [SEGMENT]", Site::replicas, Reach::servers, nothing, {table}},
      {"lag A 5s", Site::zookeeper, Reach::zookeeper_clients, delay, {nodes, span}},
      {"expire A CLUSTER", Site::zookeeper, Reach::zookeeper_clients, outage, {nodes, cluster}, ""},
      {"skew A 10m", Site::process, Reach::nodes, nothing, {nodes, offset}},
      {"heal [A]", Site::faults, Reach::any, nothing, {maybe_nodes}, ""},
  });
}();
static_assert(fault_grammars.size() == static_cast<std::size_t>(FaultKind::heal) + 1);

[[nodiscard]] inline const FaultGrammar& grammar_of(FaultKind kind) {
  return fault_grammars[static_cast<int>(kind)];
}

}  // namespace cuvee::sim
