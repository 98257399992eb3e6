#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/check/record/facts.h"
#include "sim/check/record/timeline.h"

namespace cuvee::sim::check {

/// The faults of a run, and what they excuse.
class Conditions {
 public:
  void set(Instant now, std::vector<Hindrance> in_force) { faults_.set(now, std::move(in_force)); }

  /// The oldest moment that the broker may answer from at `time` without a flag.
  [[nodiscard]] Instant oldest_moment(const std::string& broker, Duration session_timeout,
                                      Instant time) const;
  /// The latest time that was followed, before `until`, by `length` with no fault in force.
  [[nodiscard]] Instant last_calm(Instant until, Duration length) const;

 private:
  Timeline<std::vector<Hindrance>> faults_;
};

}  // namespace cuvee::sim::check
