#pragma once

#include <cstdint>

#include "sim/explore/queries/query_book.h"
#include "sim/format/scenario.h"

namespace cuvee::sim {

struct GeneratedScenario {
  Scenario scenario;
  QueryBook queries;
};

/// Generates a federation and steps, with `seed` as the scenario's own. Given a `base`, it uses
/// that scenario's federation and config, and mixes in its queries. The invariants judge the run.
/// Steps expect nothing, except that a query with a mistake has no rows. Any step may be taken out,
/// as long as its `await` goes with it.
[[nodiscard]] GeneratedScenario generate_scenario(std::uint64_t seed,
                                                  const Scenario* base = nullptr);

}  // namespace cuvee::sim
