#pragma once

#include <span>
#include <string>

#include "sim/report/terminal.h"

namespace cuvee::sim {

/// Writes a JUnit report with a test case for each file. A failure holds the terminal's report,
/// without colour. Bytes that XML cannot hold become U+FFFD.
[[nodiscard]] std::string to_junit(std::span<const FileResult> results, TextStyle style);

/// Makes the HTML report of each result's run. A result without a recording shows only its mistake.
[[nodiscard]] std::string to_run_page(std::span<const FileResult> results, const TextStyle& style);

}  // namespace cuvee::sim
