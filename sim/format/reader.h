#pragma once

#include <string>
#include <string_view>

#include "sim/format/scenario.h"
#include "sim/format/yaml.h"

namespace cuvee::sim {

/// These functions read a whole file, each with its own bound on the size.
[[nodiscard]] Result<std::string> read_scenario_text(const std::string& path);
[[nodiscard]] Result<std::string> read_data_file(const std::string& path);

/// Where the files that a scenario names come from.
struct ScenarioFiles {
  FileSource included = read_scenario_text;
  FileSource data = read_data_file;
};

/// Reads a scenario with all the files that it names, and checks all that can be checked before it
/// runs. No input crashes it, and its time and memory are bounded by the size of the files.
[[nodiscard]] Read<Scenario> read_scenario_file(const std::string& path);
/// Reads a scenario from `text`, as though that were the content of the file at `path`.
[[nodiscard]] Read<Scenario> read_scenario(std::string_view text, const std::string& path,
                                           const ScenarioFiles& files = {});

}  // namespace cuvee::sim
