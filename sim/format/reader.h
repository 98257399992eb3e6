#pragma once

#include <string>
#include <string_view>

#include "sim/format/scenario.h"

namespace cuvee::sim {

/// What is wrong with a file, and where.
struct Mistake {
  Place place;
  std::string message;
  std::string source;  ///< The line at that place, if there is one.
};

/// "file:line:column: message".
[[nodiscard]] std::string to_string(const Mistake& mistake);

/// Reads a scenario with all the files that it names, and checks all that can be checked before it
/// runs. No input crashes it, and its time and memory are bounded by the size of the files.
[[nodiscard]] Result<Scenario, Mistake> read_scenario_file(const std::string& path);
/// The same for text that is to count as the content of `path`.
[[nodiscard]] Result<Scenario, Mistake> read_scenario(std::string_view text,
                                                      const std::string& path);

}  // namespace cuvee::sim
