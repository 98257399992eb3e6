#pragma once

#include <cstdint>

#include "sim/explore/query_book.h"
#include "sim/format/scenario.h"

namespace cuvee::sim {

struct GeneratedScenario {
  Scenario scenario;
  QueryBook queries;
};

/// A federation and steps, with `seed` as the scenario's own. Given a `base`, the federation and
/// config are that one's, and its queries are mixed in. Steps expect nothing, so only the
/// invariants judge the run; and any step may be taken out, as long as its `await` goes with it.
[[nodiscard]] GeneratedScenario generate_scenario(std::uint64_t seed,
                                                  const Scenario* base = nullptr);

}  // namespace cuvee::sim
