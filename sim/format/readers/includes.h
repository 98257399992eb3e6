#pragma once

#include <string>
#include <string_view>

#include "sim/format/reader.h"

namespace cuvee::sim {

/// Parses a scenario, and merges it over the files that it includes, whose steps are left out. Each
/// file's version and outermost keys are checked.
[[nodiscard]] Read<Yaml> load_with_includes(std::string_view text, const std::string& path,
                                            const ScenarioFiles& files);

}  // namespace cuvee::sim
