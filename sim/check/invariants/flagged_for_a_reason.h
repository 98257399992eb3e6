#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/check/causes/circumstances.h"
#include "sim/check/record/cause.h"

// Each error of an answer has a cause in the history or on the wire, and blames only those at
// fault. The searches for each kind of cause are in sim/check/causes.
namespace cuvee::sim::check {

struct Reasons {
  std::vector<Cause> causes;             ///< In the order of the errors.
  std::optional<std::string> violation;  ///< A summary of the first error that has no cause.
};

[[nodiscard]] Reasons find_reasons(const Circumstances& run);

}  // namespace cuvee::sim::check
