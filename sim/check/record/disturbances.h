#pragma once

#include <set>
#include <string>
#include <vector>

#include "sim/check/record/facts.h"
#include "sim/check/record/timeline.h"

namespace cuvee::sim::check {

/// When faults could hold messages up, and whose.
class Disturbances {
 public:
  void set(Instant now, const std::vector<Hindrance>& in_force);
  /// Something has just broken off without staying in force, such as a session.
  void note_break(Instant now);

  /// Whether neither node was disturbed for as long as `length`, somewhere between the two times.
  [[nodiscard]] bool was_clear(const std::string& one, const std::string& other, Instant from,
                               Instant until, Duration length) const;
  [[nodiscard]] bool any_between(Instant from, Instant until) const;
  /// The last moment up to `time` at which every node had had the time to recover.
  [[nodiscard]] Instant last_settled(Instant time) const;

 private:
  Timeline<std::set<std::string>> nodes_;
};

}  // namespace cuvee::sim::check
