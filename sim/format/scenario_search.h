#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "broker/base/result.h"

namespace cuvee::sim {

/// Whether the file is a *.yaml or *.yml, or a *.json with a scenario's keys, in any case of the
/// extension. It need not be valid, so that a damaged scenario is reported and not passed over.
[[nodiscard]] bool is_scenario_file(const std::filesystem::path& path);

/// Gives each file as it is named, and for each folder the scenario files under it, in name order.
/// A folder with none is an error.
[[nodiscard]] Result<std::vector<std::string>> find_scenario_files(
    const std::vector<std::string>& paths);

}  // namespace cuvee::sim
