#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/kernel/trace.h"

namespace cuvee::sim {

/// An event that a person should know of to understand a failure.
struct StoryLine {
  Instant time;  ///< Of the first, if it was repeated.
  std::string node;
  std::string text;
  std::size_t count = 1;
  bool is_step = false;  ///< The scenario did it, as opposed to a node that reacted.
};

struct Story {
  std::vector<StoryLine> lines;
  std::size_t left_out = 0;
};

/// Picks the faults, changes, warnings and retries up to `end`. If `broker` is one, the other
/// brokers, which mostly say the same, are left out.
[[nodiscard]] Story tell_story(std::span<const TraceEvent> events, Instant end,
                               const std::string& broker);

}  // namespace cuvee::sim
