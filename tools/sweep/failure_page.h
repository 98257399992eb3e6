#pragma once

#include <string>

#include "tools/sweep/trials.h"

namespace cuvee::sweep {

/// The HTML report of a saved failure. The file is run in a child process; if that run does not
/// end, or cannot, the page holds only the defect. `command` is how a file is run.
[[nodiscard]] std::string make_failure_page(const std::string& file, const sim::Defect& defect,
                                            const TrialSettings& settings,
                                            const std::string& command);

}  // namespace cuvee::sweep
