#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "tools/commands/command_line.h"

int main(int argc, char** argv) {
  const bool colour = isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  return cuvee::tools::run_command_line({argv, argv + argc}, {std::cout, std::cerr, colour});
}
