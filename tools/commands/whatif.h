#pragma once

#include <string>

#include "tools/commands/console.h"

namespace cuvee::tools {

struct WhatIfArguments {
  std::string file;
  std::string report;  ///< A file to write, or empty.
};

/// `cuvee whatif`.
[[nodiscard]] int whatif_command(const WhatIfArguments& arguments, const Console& console);

}  // namespace cuvee::tools
