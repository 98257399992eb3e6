#pragma once

#include "sim/explore/scenarios/shadow_state.h"

namespace cuvee::sim {

/// Gives a generated scenario a few settings of its brokers, clusters and tables, and puts queries
/// on which they show before its steps. The scenario must have all its other steps, and a broker.
///
/// Every model holds with a setting and without it, so that the shrinker may drop any. A query
/// whose model would not hold is replaced.
void draw_settings_scene(ShadowState& shadow, Dice& dice);

}  // namespace cuvee::sim
