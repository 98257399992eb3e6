#pragma once

#include <string>
#include <vector>

#include "tools/commands/console.h"

namespace cuvee::tools {

/// Runs the program `cuvee`, and gives its exit status. The first word is the program's name.
[[nodiscard]] int run_command_line(std::vector<std::string> words, Console console);

}  // namespace cuvee::tools
