#pragma once

#include <span>
#include <string>

#include "sim/report/terminal.h"

namespace cuvee::sim {

/// The HTML report, with the run that each result holds. One without a recording shows only its
/// mistake.
[[nodiscard]] std::string to_run_page(std::span<const FileResult> results, const TextStyle& style);

}  // namespace cuvee::sim
