#include "sim/check/record/conditions.h"

#include <algorithm>

namespace cuvee::sim::check {
namespace {

/// The last reply of a session was already on its way, and the reads behind it take time too.
constexpr Duration transit_allowance = 1s;
/// A change is learnt in several trips: a watch fires, a folder is listed, a record is read.
constexpr int trips_for_a_change = 4;

bool holds_back(const Hindrance& fault, const std::string& broker) {
  return std::ranges::any_of(fault.nodes, [&](const std::string& node) {
    return node == broker ||
           (fault.kind == Hindrance::Kind::late && node.find("/zk") != std::string::npos);
  });
}

}  // namespace

Instant Conditions::oldest_moment(const std::string& broker, Duration session_timeout,
                                  Instant time) const {
  // Walks back through the faults, spending the allowance on time in which the broker could hear.
  Duration allowance = session_timeout + transit_allowance;
  Duration lateness{};
  const auto periods = faults_.during(always, time);
  for (auto period = periods.rbegin();; ++period) {
    bool is_frozen = false;
    Duration late{};
    for (const Hindrance& fault : period->value) {
      if (fault.kind >= Hindrance::Kind::late && holds_back(fault, broker)) {
        is_frozen = is_frozen || fault.kind == Hindrance::Kind::frozen;
        late += fault.amount * trips_for_a_change;
      }
    }
    allowance += std::max(late, lateness) - lateness;
    lateness = std::max(late, lateness);
    if (period->since == always || (!is_frozen && time - allowance >= period->since)) {
      return time - allowance;
    }
    allowance -= is_frozen ? Duration{} : time - period->since;
    time = period->since;
  }
}

Instant Conditions::last_calm(Instant until, Duration length) const {
  const auto periods = faults_.during(always, until);
  for (auto period = periods.rbegin(); period != periods.rend(); ++period) {
    if (!period->value.empty()) {
      until = period->since;
    } else if (period->since <= until - length) {
      return until - length;
    }
  }
  return always;
}

}  // namespace cuvee::sim::check
