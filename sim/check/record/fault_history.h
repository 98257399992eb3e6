#pragma once

#include <set>
#include <string>
#include <vector>

#include "sim/check/record/facts.h"
#include "sim/check/record/timeline.h"

namespace cuvee::sim::check {

/// The faults that were in force at each moment of a run. The invariants ask it how much lateness
/// or staleness those faults excuse. A node is disturbed while a fault may hold up its messages.
class FaultHistory {
 public:
  void set(Instant now, std::vector<FaultEffect> in_force);
  /// Records a disturbance that has no duration, such as the expiry of a session.
  void note_break(Instant now);

  /// The oldest moment that the broker may answer from at `time` without a flag.
  [[nodiscard]] Instant oldest_moment(const std::string& broker, Duration session_timeout,
                                      Instant time) const;
  /// The latest time that was followed, before `until`, by `length` with no fault in force.
  [[nodiscard]] Instant last_calm(Instant until, Duration length) const;
  /// Whether neither node was disturbed for as long as `length`, somewhere between the two times.
  [[nodiscard]] bool was_clear(const std::string& one, const std::string& other, Instant from,
                               Instant until, Duration length) const;
  /// Whether any node was disturbed between the two times.
  [[nodiscard]] bool any_between(Instant from, Instant until) const;
  /// The last moment up to `time` at which every node had had the time to recover.
  [[nodiscard]] Instant last_settled(Instant time) const;

 private:
  Timeline<std::vector<FaultEffect>> faults_;
  Timeline<std::set<std::string>> nodes_;  ///< The disturbed nodes.
};

}  // namespace cuvee::sim::check
