#pragma once

#include <gtest/gtest.h>

#include <sstream>
#include <string>
#include <vector>

#include "tests/support/scratch_folder.h"
#include "tools/commands/command_line.h"

namespace cuvee::tools {

/// Runs the program `cuvee` inside the test's process.
class CommandTest : public testing::Test {
 protected:
  int cuvee(std::vector<std::string> words) {
    words.insert(words.begin(), "cuvee");
    std::ostringstream said;
    const int status = run_command_line(words, {said, said, colour});
    output = said.str();
    return status;
  }

  ScratchFolder folder;
  std::string output;  ///< Of the last command, with its errors.
  bool colour = false;
};

}  // namespace cuvee::tools
