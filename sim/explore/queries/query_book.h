#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "sim/explore/queries/query_tree.h"
#include "sim/format/step.h"

namespace cuvee::sim {

/// Remembers how generated queries were built, so that they can be made simpler.
class QueryBook {
 public:
  /// Sets the step's SQL and model.
  void write(QueryTree query, QueryStep& step);

  /// Gives copies of the step with simpler SQL and its model, the largest simplification first.
  /// They can be simplified in turn, and that comes to an end. Gives none for a query that this
  /// book did not write.
  [[nodiscard]] std::vector<QueryStep> simpler(const QueryStep& step);

 private:
  std::map<std::pair<std::string, std::string>, QueryTree> trees_;  ///< By SQL and model.
};

}  // namespace cuvee::sim
