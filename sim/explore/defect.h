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
/// Writes the scenario, reads it back and runs it again. Gives a defect if the outcome differs from
/// `first`.
[[nodiscard]] std::optional<Defect> check_repeatable(const Scenario& scenario,
                                                     const Outcome& first);
/// The defect's kind and the wording of its summary, without names and numbers. Defects with one
/// signature count as one.
[[nodiscard]] std::string signature_of(const Defect& defect, const Scenario& scenario);
/// Whether the defect of a smaller scenario still stands for the original one. It must be of the
/// same kind. An error without a reason must also have the same signature, since shrinking a query
/// can make it invalid, and its refusal would then pass for the defect.
[[nodiscard]] bool stands_for(const Defect& smaller, const Defect& original,
                              const Scenario& scenario);

}  // namespace cuvee::sim
