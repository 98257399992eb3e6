#pragma once

#include <functional>
#include <string>

#include "sim/explore/queries/query_book.h"
#include "sim/explore/scenarios/shadow_state.h"

namespace cuvee::sim {

/// Where a scene writes its steps.
struct SceneScript {
  /// Gives the step's name, which it has if the run goes on without waiting for it.
  std::function<std::string(Step::Action action, bool goes_on)> add;
  /// Adds some fault. Unset in a run that has none.
  std::function<void()> add_fault;
};

/// Writes one of these scenes: slow queries whose client ids collide, with cancels among them; a
/// quota and a burst of queries against it; a change of a broker's tags; or, rarely, the end of a
/// database. The federation must have a broker.
void write_tenancy_scene(const SceneScript& script, const ShadowState& shadow, QueryBook& book,
                         Dice& dice);

}  // namespace cuvee::sim
