#pragma once

#include <string>
#include <vector>

#include "sim/format/scenario.h"

namespace cuvee::sim {

/// One thing that can break.
struct Loss {
  Fault fault;
  std::string meaning;  ///< A sentence for people.
};

/// Each cluster and each node, crashed and cut off; the link between each two clusters; and the
/// links that a query depends on: from each of `brokers` to every server and ensemble that it uses,
/// and from each server and controller to its own ensemble.
[[nodiscard]] std::vector<Loss> list_losses(const Scenario& scenario, const NodeSet& brokers);

}  // namespace cuvee::sim
