#pragma once

#include <string>

#include "sim/format/scenario.h"

namespace cuvee::sim {

/// Writes YAML that reads back as the same scenario. It names no other file, and leaves defaults
/// out. A step that uploads a file is written with that file's content as its body.
[[nodiscard]] std::string write_scenario(const Scenario& scenario);

}  // namespace cuvee::sim
