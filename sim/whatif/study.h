#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "sim/scenario/suite.h"
#include "sim/whatif/experiment.h"
#include "sim/whatif/outages.h"

namespace cuvee::sim {

/// The worst of a query's samples at one moment of an outage.
struct QueryOutcome {
  AnswerKind kind = AnswerKind::complete;
  std::set<int> codes;
  Duration took{0};
  Json page_data;  ///< See page_data_of(). The expected rows are those of a healthy federation.
  /// False if this broker cannot answer the query in full even without an outage.
  bool is_complete_when_healthy = true;
};

/// A query's outcomes with our broker, early and late, and then with Pinot's, early and late.
using QueryOutcomes = std::array<QueryOutcome, 4>;

/// The result of `cuvee whatif`: how each of a file's queries fares under each outage.
struct Study {
  struct Case {
    Outage outage;
    std::vector<QueryOutcomes> outcomes;  ///< By query.
  };

  Experiment experiment;  ///< It has only the queries that are complete when nothing is broken.
  std::vector<Case> cases;
  std::vector<std::string> warnings;
};

/// Simulates every outage of the scenario. The result does not depend on the number of threads.
[[nodiscard]] Read<Study> study_outages(Scenario scenario, const OnEachThread& on_each_thread);

/// The node that the query is sent to.
[[nodiscard]] std::string node_asked(const Scenario& scenario, const QueryStep& query);

/// Describes the query's node, database and options, which tell apart queries with the same SQL.
[[nodiscard]] std::string how_asked(const Scenario& scenario, const QueryStep& query);

}  // namespace cuvee::sim
