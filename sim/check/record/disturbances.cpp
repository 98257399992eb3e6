#include "sim/check/record/disturbances.h"

#include <algorithm>

namespace cuvee::sim::check {

void Disturbances::set(Instant now, const std::vector<Hindrance>& in_force) {
  std::set<std::string> nodes;
  for (const Hindrance& fault : in_force) {
    if (fault.kind != Hindrance::Kind::harmless) {
      nodes.insert(fault.nodes.begin(), fault.nodes.end());
    }
  }
  nodes_.set(now, std::move(nodes));
}

void Disturbances::note_break(Instant now) {
  std::set<std::string> before = nodes_.latest();
  if (before.empty()) {
    nodes_.set(now, {"somebody"});
    nodes_.set(now, std::move(before));
  }
}

bool Disturbances::was_clear(const std::string& one, const std::string& other, Instant from,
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

bool Disturbances::any_between(Instant from, Instant until) const {
  return std::ranges::any_of(nodes_.during(from, until),
                             [](const auto& period) { return !period.value.empty(); });
}

Instant Disturbances::last_settled(Instant time) const {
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
