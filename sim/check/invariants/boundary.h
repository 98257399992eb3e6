#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/check/invariants/coverage.h"
#include "sim/check/record/wire_log.h"

namespace cuvee::sim::check {

/// Where each source of a reading is cut, in their order. Nothing for one that is read whole.
using Cuts = std::vector<std::optional<TimeBound>>;

/// Where the chosen requests cut a hybrid table. It is a finding if sources that are twins whatever
/// their state are read with different cuts, or with none.
[[nodiscard]] Result<Cuts, Finding> cuts_on_wire(const Reading& reading,
                                                 std::span<const Exchange* const> chosen);

/// Each way to cut the sources that loses no row and counts none twice, when each is at the moment
/// of its cover, and that agrees with the chosen requests. It is a finding if there is none.
[[nodiscard]] Result<std::vector<Cuts>, Finding> cuts_by_rule(
    const History& history, const Reading& reading, std::span<const Cover* const> covers,
    std::span<const Exchange* const> chosen);

}  // namespace cuvee::sim::check
