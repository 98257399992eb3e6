#pragma once

#include <string>

#include "tools/sweep/trials.h"

namespace cuvee::sweep {

/// Makes the HTML report of a saved failure. The file is run in a child process, and if that run
/// crashes or hangs, the page holds only the defect. `command` is how a user runs a file.
[[nodiscard]] std::string make_failure_page(const std::string& file, const sim::Defect& defect,
                                            const TrialSettings& settings,
                                            const std::string& command);

}  // namespace cuvee::sweep
