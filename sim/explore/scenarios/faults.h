#pragma once

#include <optional>
#include <string>

#include "sim/explore/scenarios/shadow_state.h"

namespace cuvee::sim {

/// Draws a fault of that kind, on nodes that it suits, most often in or towards `cluster`. Gives
/// nothing if the federation has no such nodes.
[[nodiscard]] std::optional<Fault> draw_fault(FaultKind kind, const std::string& cluster,
                                              const ShadowState& shadow, Dice& dice);

/// Draws a fault of that kind that can last. As often as not, it stands between the broker and the
/// cluster's ZooKeeper.
[[nodiscard]] std::optional<Fault> draw_outage(FaultKind kind, const std::string& broker,
                                               const std::string& cluster,
                                               const ShadowState& shadow, Dice& dice);

/// Draws a moment in the course of a query at that broker, or of a change in that cluster.
[[nodiscard]] Trigger draw_query_moment(const std::string& broker, const std::string& cluster,
                                        Dice& dice);
[[nodiscard]] Trigger draw_change_moment(const std::string& broker, const std::string& cluster,
                                         bool is_rebalance, Dice& dice);

}  // namespace cuvee::sim
