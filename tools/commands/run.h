#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/commands/console.h"

namespace cuvee::tools {

struct RunArguments {
  std::vector<std::string> paths;
  std::optional<std::uint64_t> seed;
  std::uint64_t seeds = 1;
  bool live = false;
  bool update = false;
  std::string trace;  ///< `trace`, `junit` and `report` each name a file to write, or are empty.
  std::string junit;
  std::string report;
};

/// `cuvee run`.
[[nodiscard]] int run_command(const RunArguments& arguments, const Console& console);

}  // namespace cuvee::tools
