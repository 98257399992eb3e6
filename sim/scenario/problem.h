#pragma once

#include <string>
#include <vector>

namespace cuvee::sim {

/// One way in which a step or a run is not as it should be, for people.
struct Problem {
  std::string summary;
  /// In a diff, lines begin with "- " for what was expected, "+ " for what came, or two spaces.
  std::vector<std::string> details;
};

using Problems = std::vector<Problem>;

}  // namespace cuvee::sim
