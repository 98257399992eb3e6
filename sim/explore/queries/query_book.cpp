#include "sim/explore/queries/query_book.h"

namespace cuvee::sim {

void QueryBook::write(QueryTree query, QueryStep& step) {
  step.sql = to_sql(query);
  step.model = to_model(query);
  trees_.try_emplace({step.sql, step.model}, std::move(query));
}

std::vector<QueryStep> QueryBook::simpler(const QueryStep& step) {
  std::vector<QueryStep> steps;
  if (const auto found = trees_.find({step.sql, step.model}); found != trees_.end()) {
    for (QueryTree& variant : simplify(found->second)) {
      write(std::move(variant), steps.emplace_back(step));
    }
  }
  return steps;
}

}  // namespace cuvee::sim
