#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "sim/scenario/run.h"

namespace cuvee::sim {

using RunFunction = std::function<Outcome(const Scenario&, const RunOptions&)>;

/// Runs a file, writes the answers that its steps got into their expectations, and gives the number
/// of steps that changed. A query that expects nothing gets `rows`. An expectation that held keeps
/// its spelling.
///
/// A file that has a mistake, or whose run breaks an invariant, is left alone with no error, since
/// running it reports that.
[[nodiscard]] Result<std::size_t> update_scenario_file(const std::string& path,
                                                       std::optional<std::uint64_t> seed,
                                                       const RunFunction& run);

}  // namespace cuvee::sim
