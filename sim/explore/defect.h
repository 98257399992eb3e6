#pragma once

#include <optional>
#include <string>

#include "sim/scenario/run.h"

namespace cuvee::sim {

/// What a generated run showed to be wrong.
struct Defect {
  /// An invariant's name; or "model", "step", "bad-file", "determinism", "crash" or "hang".
  std::string kind;
  std::string summary;
};

[[nodiscard]] std::optional<Defect> defect_of(const Outcome& outcome);
/// Writes the scenario, reads it back and runs it again. A defect if that differs from `first`.
[[nodiscard]] std::optional<Defect> check_repeatable(const Scenario& scenario,
                                                     const Outcome& first);
/// The kind and the summary's wording, without names and numbers. Defects that agree in it count as
/// one.
[[nodiscard]] std::string signature_of(const Defect& defect, const Scenario& scenario);

}  // namespace cuvee::sim
