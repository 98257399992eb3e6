#pragma once

#include <string>
#include <vector>

#include "broker/base/result.h"

namespace cuvee::tools {

/// Checks that each file can be written, and is not another of `paths`, a scenario, or a file that
/// one of `inputs` reads. Call it before anything runs, so that a bad path costs no time. An empty
/// path is skipped.
[[nodiscard]] Status check_outputs(const std::vector<std::string>& paths,
                                   const std::vector<std::string>& inputs);

}  // namespace cuvee::tools
