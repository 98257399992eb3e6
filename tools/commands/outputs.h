#pragma once

#include <string>
#include <vector>

#include "broker/runtime/result.h"

namespace cuvee::tools {

/// Whether each file can be written, and is neither another of them, nor a scenario, nor read by
/// one of `inputs`. Asked before anything runs, so that a bad path costs no time. An empty path is
/// no output.
[[nodiscard]] Status check_outputs(const std::vector<std::string>& paths,
                                   const std::vector<std::string>& inputs);

}  // namespace cuvee::tools
