#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "sim/explore/queries/drawn_intent.h"
#include "sim/explore/queries/query_tree.h"
#include "sim/format/step.h"

namespace cuvee::sim {

/// Remembers how generated queries were built, so that they can be made simpler, and whether the
/// checker reads them as they were meant.
class QueryBook {
 public:
  /// Sets the step's SQL and model.
  void write(QueryTree query, QueryStep& step);

  /// Gives copies of the step with simpler SQL and its model, the largest simplification first.
  /// They can be simplified in turn, and that comes to an end. Gives none for a query that this
  /// book did not write.
  [[nodiscard]] std::vector<QueryStep> simpler(const QueryStep& step);

  /// Holds the checker's reading of a finished step to what was meant by it.
  void verify(const QueryStep& step, const DrawnIntent& meant, const BrokerFacts& broker) {
    misreading_ = misreading_ ? misreading_ : find_misreading(step, meant, broker);
  }
  /// The first difference that verify() has found.
  [[nodiscard]] const std::optional<std::string>& misreading() const { return misreading_; }

 private:
  std::optional<std::string> misreading_;
  std::map<std::pair<std::string, std::string>, QueryTree> trees_;  ///< By SQL and model.
};

}  // namespace cuvee::sim
