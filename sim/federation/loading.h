#pragma once

#include "sim/format/reader.h"

namespace cuvee::sim {

/// Has the reader lay rows out as the fake controller ingests them, and parse models with SQLite.
extern const ReaderHooks reader_hooks;

/// Reads a scenario with all the files that it names, and checks it. See parse_scenario().
[[nodiscard]] Read<Scenario> read_scenario_file(const std::string& path);
/// Reads a scenario from `text`, as though that were the content of the file at `path`.
[[nodiscard]] Read<Scenario> read_scenario(std::string_view text, const std::string& path,
                                           const ScenarioFiles& files = {});

}  // namespace cuvee::sim
