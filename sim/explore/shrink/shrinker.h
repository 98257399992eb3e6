#pragma once

#include <functional>

#include "sim/explore/generate.h"

namespace cuvee::sim {

/// Reduces steps, faults, nodes, rows and SQL for as long as `still_fails` accepts the result. It
/// is given only scenarios that were written as a file and read back, so what it accepts can be
/// saved. Every call is a run; their number is bounded.
Scenario shrink(GeneratedScenario failing, const std::function<bool(const Scenario&)>& still_fails);

}  // namespace cuvee::sim
