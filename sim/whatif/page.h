#pragma once

#include <string>

#include "sim/whatif/study.h"

namespace cuvee::sim {

/// The table as one HTML file, in which each cell opens to its rows and errors.
[[nodiscard]] std::string to_whatif_page(const Study& study);

}  // namespace cuvee::sim
