#pragma once

#include <string>
#include <vector>

#include "sim/format/step.h"
#include "sim/format/yaml.h"

namespace cuvee::sim {

/// The keys by which a step that does this is judged, here or at its `await`.
[[nodiscard]] std::vector<std::string> expectation_keys(const Step::Action& action);
/// Lays the expectations that the step writes over those in `expected`.
[[nodiscard]] Read<> read_expectation(const Yaml& step, const Step::Action& action,
                                      Expectation& expected);

}  // namespace cuvee::sim
