#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/check/invariants/complete_or_flagged.h"

namespace cuvee::sim::check {

/// Where each table of a resolution is cut, in their order. A table that is read whole has no cut.
using Cuts = std::vector<std::optional<TimeBound>>;

/// Finds where the chosen requests cut a hybrid table. It is a finding if tables that must share a
/// boundary, whatever their state, are read with different cuts or with none.
[[nodiscard]] Result<Cuts, Finding> cuts_on_wire(const Resolution& resolution,
                                                 std::span<const Exchange* const> chosen);

/// Lists each way to cut the tables that loses no row, counts none twice and agrees with the chosen
/// requests. Each table is at the moment of its coverage. It is a finding if there is no way.
[[nodiscard]] Result<std::vector<Cuts>, Finding> cuts_by_rule(
    const History& history, const Resolution& resolution,
    std::span<const Coverage* const> coverages, std::span<const Exchange* const> chosen);

}  // namespace cuvee::sim::check
