#include "sim/check/record/fault_history.h"

#include <algorithm>

namespace cuvee::sim::check {
namespace {

/// The last reply of a session was already on its way, and the reads behind it take time too.
constexpr Duration transit_allowance = 1s;
/// A change is learnt in several trips: a watch fires, a folder is listed, a record is read.
constexpr int trips_for_a_change = 4;

bool holds_back(const FaultEffect& fault, const std::string& broker) {
  const auto is_struck = [&](const std::string& node) {
    return node == broker ||
           (fault.kind == FaultEffect::Kind::late && node.find("/zk") != std::string::npos);
  };
  return std::ranges::any_of(fault.nodes, is_struck) || std::ranges::any_of(fault.peers, is_struck);
}

}  // namespace

Instant FaultHistory::oldest_moment(const std::string& broker, Duration session_timeout,
                                    Instant time) const {
  // Walks back through the faults, spending the allowance on time in which the broker could hear.
  Duration allowance = session_timeout + transit_allowance;
  Duration lateness{};
  const auto periods = faults_.during(always, time);
  for (auto period = periods.rbegin();; ++period) {
    bool is_frozen = false;
    Duration late{};
    for (const FaultEffect& fault : period->value) {
      if (fault.kind >= FaultEffect::Kind::late && holds_back(fault, broker)) {
        is_frozen = is_frozen || fault.kind == FaultEffect::Kind::frozen;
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

Instant FaultHistory::last_calm(Instant until, Duration length) const {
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

void FaultHistory::set(Instant now, std::vector<FaultEffect> in_force) {
  std::set<std::string> nodes;
  for (const FaultEffect& fault : in_force) {
    if (fault.kind != FaultEffect::Kind::harmless) {
      nodes.insert(fault.nodes.begin(), fault.nodes.end());
      nodes.insert(fault.peers.begin(), fault.peers.end());
    }
  }
  nodes_.set(now, std::move(nodes));
  faults_.set(now, std::move(in_force));
}

void FaultHistory::note_break(Instant now) {
  std::set<std::string> before = nodes_.latest();
  if (before.empty()) {
    nodes_.set(now, {"somebody"});
    nodes_.set(now, std::move(before));
  }
}

bool FaultHistory::was_clear(const std::string& one, const std::string& other, Instant from,
                             Instant until, Duration length) const {
  if (from >= until) {
    return false;
  }
  Instant clear_since = never;
  for (const auto& period : nodes_.during(from, until)) {
    const Instant since = std::max(period.since, from);
    if (clear_since != never && since - clear_since >= length) {
      return true;
    }
    const bool is_clear = !period.value.contains(one) && !period.value.contains(other);
    clear_since = is_clear ? std::min(clear_since, since) : never;
  }
  return clear_since != never && until - clear_since >= length;
}

bool FaultHistory::any_between(Instant from, Instant until) const {
  return std::ranges::any_of(nodes_.during(from, until),
                             [](const auto& period) { return !period.value.empty(); });
}

Instant FaultHistory::last_settled(Instant time) const {
  const auto periods = nodes_.during(always, time);
  Instant period_end = time;
  for (auto period = periods.rbegin();
       period != periods.rend() && period_end > time - recovery_time; ++period) {
    if (!period->value.empty()) {
      time = period->since;
    }
    period_end = period->since;
  }
  return time;
}

}  // namespace cuvee::sim::check
