#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "sim/format/scenario.h"
#include "sim/scenario/suite.h"
#include "sim/whatif/experiment.h"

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

/// A warning for each member of a logical table that is read in several clusters, and has rows in
/// one that it also has in another. It looks at the declared rows, and at those that steps add.
[[nodiscard]] std::vector<std::string> warn_of_copied_rows(const Scenario& scenario);

}  // namespace cuvee::sim
