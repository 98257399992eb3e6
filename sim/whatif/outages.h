#pragma once

#include <string>
#include <vector>

#include "sim/format/scenario.h"

namespace cuvee::sim {

/// A single failure that `cuvee whatif` tries.
struct Outage {
  Fault fault;
  std::string meaning;  ///< A sentence for people.
};

/// Lists the single failures: each cluster and each node, crashed and cut off; the link between
/// each two clusters; and the links that a query depends on, which are from each of `brokers` to
/// every server and ensemble that it uses, and from each server and controller to its own ensemble.
[[nodiscard]] std::vector<Outage> list_outages(const Scenario& scenario, const NodeSet& brokers);

}  // namespace cuvee::sim
