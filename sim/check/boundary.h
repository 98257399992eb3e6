#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/check/coverage.h"
#include "sim/check/wire_log.h"

namespace cuvee::sim::check {

/// Where the chosen requests cut a hybrid table. It is a finding if its halves are read with
/// different cuts, or with none.
[[nodiscard]] Result<std::optional<TimeBound>, Finding> boundary_on_wire(
    std::span<const Exchange* const> chosen);

/// Where the cut belongs when each source is at the moment of its cover. Nothing if no offline
/// table gives one.
[[nodiscard]] std::optional<TimeBound> boundary_by_rule(const History& history,
                                                        const Reading& reading,
                                                        std::span<const Cover* const> covers);

}  // namespace cuvee::sim::check
