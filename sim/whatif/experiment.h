#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sim/format/scenario.h"
#include "sim/scenario/client_answer.h"

namespace cuvee::sim {

/// The part of a what-if study that is the same for every outage.
struct Experiment {
  /// The federation, with no faults in force and only the steps that set it up.
  Scenario scenario;
  std::vector<QueryStep> queries;
  /// The time into an outage by which every session that it can end has ended.
  Duration late{0};
};

/// The steps before the file's first query or fault set the federation up. The queries are the
/// file's distinct ones, or if it has none, a count of each table.
[[nodiscard]] Experiment experiment_of(Scenario scenario);

/// The result of sending one query once.
struct Sample {
  Result<ClientAnswer> answer = invalid("no reply");
  Duration took{0};
};

/// The samples of one query, early and late in an outage. Each list has a sample for each replica
/// that a broker might pick.
using Samples = std::array<std::vector<Sample>, 2>;

/// Simulates the federation with brokers of that policy, begins the fault if there is one, and
/// sends the queries at once and again at the experiment's `late`. Any number of these may run at
/// once, on different threads.
[[nodiscard]] Read<std::vector<Samples>> simulate_outage(const Experiment& experiment,
                                                         Policy policy,
                                                         const std::optional<Fault>& fault);

}  // namespace cuvee::sim
