#pragma once

#include <string>

#include "tools/sweep/sweep.h"

namespace cuvee::sweep {

/// Gives one line, without a line break.
[[nodiscard]] std::string show_progress(const Totals& totals);
/// `path` is empty if the failure could not be saved.
[[nodiscard]] std::string show_failure(const SweepFailure& failure, const std::string& path,
                                       const std::string& program);
[[nodiscard]] std::string show_totals(const Totals& totals);
[[nodiscard]] std::string to_json_line(const Totals& totals);

}  // namespace cuvee::sweep
