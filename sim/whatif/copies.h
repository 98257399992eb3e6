#pragma once

#include <string>
#include <vector>

#include "sim/format/scenario.h"

namespace cuvee::sim {

/// A warning for each member of a logical table that is read in several clusters, and has rows in
/// one that it also has in another. It looks at the declared rows, and at those that steps add.
[[nodiscard]] std::vector<std::string> warn_of_copied_rows(const Scenario& scenario);

}  // namespace cuvee::sim
