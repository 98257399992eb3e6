#pragma once

#include <functional>
#include <vector>

#include "sim/explore/queries/query_book.h"
#include "sim/format/scenario.h"

namespace cuvee::sim {

/// Makes a scenario a little simpler. The result need not be valid.
using Reduction = std::function<void(Scenario&)>;

// Each function lists the reductions of one kind for a scenario, the largest first.

std::vector<Reduction> fewer_steps(const Scenario& scenario);
std::vector<Reduction> simpler_steps(const Scenario& scenario);
std::vector<Reduction> simpler_sql(const Scenario& scenario, QueryBook& queries);
std::vector<Reduction> smaller_federation(const Scenario& scenario);
std::vector<Reduction> fewer_rows(const Scenario& scenario);

/// Runs of a sequence to remove: all of it, then halves, quarters and so on down to single items.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
};
std::vector<Span> halving_spans(std::size_t size);
/// Drops access rules, users, grants and headers, and sends a query of an `http` step plainly.
[[nodiscard]] std::vector<Reduction> simpler_requests(const Scenario& scenario);

}  // namespace cuvee::sim
