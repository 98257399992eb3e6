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
  std::string trace;  ///< A file to write, or empty; so is `junit`.
  std::string junit;
};

/// `cuvee run`.
[[nodiscard]] int run_command(const RunArguments& arguments, const Console& console);

}  // namespace cuvee::tools
