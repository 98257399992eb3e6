#pragma once

#include "sim/explore/scenarios/shadow_state.h"

namespace cuvee::sim {

/// Puts the brokers of some or all clusters under basic authentication. One user may read
/// everything, and the others have grants and exclusions among the tables of the shadow state.
void draw_access_rules(ShadowState& shadow, Dice& dice);

/// Gives each request that a broker will see the credentials of one of the scenario's users, or now
/// and then wrong ones. It changes nothing in a scenario that has no users.
void draw_credentials(Scenario& scenario, Dice& dice);

}  // namespace cuvee::sim
