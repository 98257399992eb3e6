#pragma once

#include <span>
#include <string>

#include "sim/report/terminal.h"

namespace cuvee::sim {

/// Makes the HTML report of each result's run. A result without a recording shows only its mistake.
[[nodiscard]] std::string to_run_page(std::span<const FileResult> results, const TextStyle& style);

}  // namespace cuvee::sim
