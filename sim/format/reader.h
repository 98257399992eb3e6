#pragma once

#include <string>
#include <string_view>

#include "sim/format/readers/table_reader.h"
#include "sim/format/scenario.h"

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
/// `text` counts as the content of the file at `path`.
[[nodiscard]] Read<Scenario> parse_scenario(std::string_view text, const std::string& path,
                                            const ScenarioFiles& files, const ReaderHooks& hooks);

}  // namespace cuvee::sim
