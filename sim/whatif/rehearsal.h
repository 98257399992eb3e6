#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sim/format/scenario.h"
#include "sim/scenario/client_answer.h"

namespace cuvee::sim {

/// What every rehearsal of one file does.
struct Script {
  /// With no faults in force. Its steps are those that set it up.
  Scenario scenario;
  std::vector<QueryStep> queries;
  /// When every session that an outage can end has ended.
  Duration late{0};
};

/// The steps before the file's first query or fault set the federation up. The queries are the
/// file's distinct ones, or if it has none, a count of each table.
[[nodiscard]] Script script_of(Scenario scenario);

/// One asking of one query.
struct Asking {
  Result<ClientAnswer> answer = invalid("no reply");
  Duration took{0};
};

/// Of one query, early and late: an asking for each replica that a broker might pick.
using Askings = std::array<std::vector<Asking>, 2>;

/// Simulates the federation with those brokers, begins the fault if there is one, and asks the
/// queries at once and again when it is late. Any number may run at once, on different threads.
[[nodiscard]] Read<std::vector<Askings>> rehearse(const Script& script, Policy policy,
                                                  const std::optional<Fault>& fault);

}  // namespace cuvee::sim
