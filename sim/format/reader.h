#pragma once

#include <string>
#include <string_view>

#include "sim/format/scenario.h"

namespace cuvee::sim {

/// Reads a scenario with all the files that it names, and checks all that can be checked before it
/// runs. No input crashes it, and its time and memory are bounded by the size of the files.
[[nodiscard]] Read<Scenario> read_scenario_file(const std::string& path);
/// The same for text that is to count as the content of `path`.
[[nodiscard]] Read<Scenario> read_scenario(std::string_view text, const std::string& path);

}  // namespace cuvee::sim
