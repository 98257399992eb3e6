#pragma once

#include <string>

#include "tools/sweep/sweep.h"

namespace cuvee::sweep {

/// One line, without its end.
[[nodiscard]] std::string show_progress(const Totals& totals);
/// `path` is empty if it could not be saved.
[[nodiscard]] std::string show_failure(const Failure& failure, const std::string& path,
                                       const std::string& program);
[[nodiscard]] std::string show_totals(const Totals& totals);
[[nodiscard]] std::string to_json_line(const Totals& totals);

}  // namespace cuvee::sweep
