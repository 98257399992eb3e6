#pragma once

#include <string>

#include "sim/explore/scenarios/tenancy.h"

namespace cuvee::sim {

/// Writes a scene in which a client asks a broker about itself: its system tables, its routes, its
/// health and its metrics.
void write_inspection_scene(const std::string& broker, const SceneScript& script,
                            const ShadowState& shadow, QueryBook& book, Dice& dice);

}  // namespace cuvee::sim
