#pragma once

#include <string>
#include <string_view>

#include "sim/format/reader.h"

namespace cuvee::sim {

/// A scenario's tree, laid over those that it includes, less their steps. Each file's version and
/// outermost keys are checked.
[[nodiscard]] Read<Yaml> load_with_includes(std::string_view text, const std::string& path,
                                            const ScenarioFiles& files);

}  // namespace cuvee::sim
