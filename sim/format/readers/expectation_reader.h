#pragma once

#include <string>
#include <vector>

#include "sim/format/step.h"
#include "sim/format/yaml/yaml.h"

namespace cuvee::sim {

/// The expectation keys that a step with this action may have, on itself or on its `await`.
[[nodiscard]] std::vector<std::string> expectation_keys(const Step::Action& action);
/// Reads the step's expectations into `expected`, replacing those that are there under the same
/// keys.
[[nodiscard]] Read<> read_expectation(const Yaml& step, const Step::Action& action,
                                      Expectation& expected);

}  // namespace cuvee::sim
