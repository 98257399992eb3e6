#pragma once

#include <string>

#include "sim/explore/scenarios/shadow_state.h"

namespace cuvee::sim {

/// Draws a query that a broker must refuse, whatever its clusters hold and whatever faults they
/// have. The step expects it to give no rows. The broker's cluster must have a generated table.
[[nodiscard]] Step draw_mistaken_query(const std::string& broker, const ShadowState& shadow,
                                       Dice& dice);

}  // namespace cuvee::sim
