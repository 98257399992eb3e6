#pragma once

#include <array>
#include <string_view>

#include "sim/faults/fault.h"

// The sentences of the fault language, for its parser and its writer.

namespace cuvee::sim::fault_grammar {

enum class Operand { none, nodes, peer, cluster, span, offset, rate, code, table, maybe_nodes };
/// The nodes that a fault can act on.
enum class Reach { anything, nodes, servers, answerers, brokers, watchers };

struct Grammar {
  std::string_view usage;  ///< Begins with the fault's name.
  Reach reach;
  std::array<Operand, 3> operands;
  std::string_view modifiers = "for";  ///< The words that may follow, each with a value.

  [[nodiscard]] std::string_view name() const { return usage.substr(0, usage.find(' ')); }
};

/// In the order of FaultKind.
inline constexpr Grammar grammars[] = {
    {"partition A B", Reach::anything, {Operand::nodes, Operand::peer}},
    {"cut A B", Reach::anything, {Operand::nodes, Operand::peer}},
    {"isolate A", Reach::anything, {Operand::nodes}},
    {"refuse A B", Reach::anything, {Operand::nodes, Operand::peer}},
    {"delay A B 200ms",
     Reach::anything,
     {Operand::nodes, Operand::peer, Operand::span},
     "jitter for"},
    {"throttle A B 1MB/s", Reach::anything, {Operand::nodes, Operand::peer, Operand::rate}},
    {"crash A", Reach::nodes, {Operand::nodes}},
    {"stop A", Reach::nodes, {Operand::nodes}},
    {"start A", Reach::nodes, {Operand::nodes}, ""},
    {"restart A", Reach::nodes, {Operand::nodes}},
    {"pause A", Reach::nodes, {Operand::nodes}},
    {"slow A 5s", Reach::servers, {Operand::nodes, Operand::span}, "times table for"},
    {"fail A 235", Reach::answerers, {Operand::nodes, Operand::code}, "times table for"},
    {"garble A", Reach::answerers, {Operand::nodes}, "times table for"},
    {"offline CLUSTER/TABLE [SEGMENT]", Reach::servers, {Operand::table}},
    {"lag A 5s", Reach::watchers, {Operand::nodes, Operand::span}},
    {"expire A CLUSTER", Reach::watchers, {Operand::nodes, Operand::cluster}, ""},
    {"skew A 10m", Reach::nodes, {Operand::nodes, Operand::offset}},
    {"heal [A]", Reach::anything, {Operand::maybe_nodes}, ""},
};

[[nodiscard]] inline const Grammar& grammar_of(FaultKind kind) {
  return grammars[static_cast<int>(kind)];
}

}  // namespace cuvee::sim::fault_grammar
