#pragma once

#include <optional>
#include <string>

#include "sim/explore/stage.h"

namespace cuvee::sim {

/// A fault of that kind, on nodes that it suits, most often in or towards `cluster`. Nothing if the
/// federation has no such nodes.
[[nodiscard]] std::optional<Fault> draw_fault(FaultKind kind, const std::string& cluster,
                                              const Stage& stage, Dice& dice);

/// The same, but one that can last, and that as often as not stands between that broker and the
/// cluster's ZooKeeper instead.
[[nodiscard]] std::optional<Fault> draw_outage(FaultKind kind, const std::string& broker,
                                               const std::string& cluster, const Stage& stage,
                                               Dice& dice);

/// A moment in the course of a query at that broker, or of a change in that cluster.
[[nodiscard]] Trigger draw_query_moment(const std::string& broker, const std::string& cluster,
                                        Dice& dice);
[[nodiscard]] Trigger draw_change_moment(const std::string& broker, const std::string& cluster,
                                         bool is_rebalance, Dice& dice);

}  // namespace cuvee::sim
