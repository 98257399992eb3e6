#pragma once

#include <string>
#include <vector>

#include "broker/base/time.h"

namespace cuvee::sim {

/// The rules of docs/invariants.md. Each has a file of its name in this folder. `bad_model` stays
/// last and is no rule: SQLite has refused a query's model, which is the scenario's mistake.
enum class Invariant {
  complete_or_flagged,
  flagged_for_a_reason,
  available,
  counted_once,
  isolation,
  access,
  deadline,
  cancellation,
  quota,
  settings,
  endpoints,
  recovery,
  no_leak,
  bad_model
};

/// The names that scenarios and reports use, in the order of the enum.
inline constexpr std::string_view invariant_names[] = {"complete-or-flagged",
                                                       "flagged-for-a-reason",
                                                       "available",
                                                       "counted-once",
                                                       "isolation",
                                                       "access",
                                                       "deadline",
                                                       "cancellation",
                                                       "quota",
                                                       "settings",
                                                       "endpoints",
                                                       "recovery",
                                                       "no-leak"};
static_assert(std::size(invariant_names) == static_cast<std::size_t>(Invariant::bad_model));

[[nodiscard]] inline std::string name_of(Invariant invariant) {
  return std::string(
      invariant == Invariant::bad_model ? "model" : invariant_names[static_cast<int>(invariant)]);
}

struct Violation {
  Invariant invariant;
  Instant time;
  std::string tag;  ///< The tag of the query at fault; empty if there is none.
  std::string summary;
  std::vector<std::string> evidence;  ///< Lines for a person.
};

}  // namespace cuvee::sim
