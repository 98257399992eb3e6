#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "broker/runtime/result.h"
#include "tools/commands/console.h"

namespace cuvee::tools {

struct RunArguments {
  std::vector<std::string> paths;
  std::optional<std::uint64_t> seed;
  std::uint64_t seeds = 1;
  bool live = false;
  bool update = false;
  std::string trace;  ///< A file to write, or empty; so are `junit` and `report`.
  std::string junit;
  std::string report;
};

/// `cuvee run`.
[[nodiscard]] int run_command(const RunArguments& arguments, const Console& console);

/// Asked before anything runs, so that a bad path costs no time. No path is no output.
[[nodiscard]] Status check_output(const std::string& path, const std::vector<std::string>& inputs);
/// Returns when each of them has.
void run_on_threads(unsigned threads, const std::function<void()>& work);

}  // namespace cuvee::tools
