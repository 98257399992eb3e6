#pragma once

#include <array>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "sim/whatif/losses.h"
#include "sim/whatif/rehearsal.h"

namespace cuvee::sim {

/// How a query fared at one moment of an outage, at the worst of its askings.
struct Fate {
  AnswerKind kind = AnswerKind::complete;
  std::set<int> codes;
  Duration took{0};
  Json picture;  ///< See picture_of. The rows expected are those of a healthy federation.
  /// False if this broker cannot answer the query in full anyway, which is no loss's doing.
  bool is_complete_when_healthy = true;
};

/// With our broker, early and late; then with Pinot's, early and late.
using Fates = std::array<Fate, 4>;

/// A file's queries against each loss.
struct Study {
  struct Case {
    Loss loss;
    std::vector<Fates> fates;  ///< By query.
  };

  Script script;  ///< With only the queries that are complete when nothing is broken.
  std::vector<Case> cases;
  std::vector<std::string> warnings;
};

/// Calls `work` on as many threads as it likes, and returns when all have.
using OnEachThread = std::function<void(const std::function<void()>& work)>;

/// The result does not depend on the number of threads.
[[nodiscard]] Read<Study> study_losses(Scenario scenario, const OnEachThread& on_each_thread);

/// The node that the query is sent to.
[[nodiscard]] std::string node_asked(const Scenario& scenario, const QueryStep& query);

/// That node, the database and the options: what tells apart queries with the same SQL.
[[nodiscard]] std::string how_asked(const Scenario& scenario, const QueryStep& query);

}  // namespace cuvee::sim
