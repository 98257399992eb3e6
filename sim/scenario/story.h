#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/kernel/trace.h"

namespace cuvee::sim {

/// One line of the account that a report gives of what led to a failure.
struct StoryLine {
  Instant time;  ///< The time of the first occurrence, if the event was repeated.
  std::string node;
  std::string text;
  std::size_t count = 1;
  bool is_step = false;  ///< The scenario caused the event. Otherwise it is a node's reaction.
};

struct Story {
  std::vector<StoryLine> lines;
  std::size_t left_out = 0;
};

/// Picks the faults, changes, warnings and retries up to `end`. If `broker` names a broker, the
/// events of other brokers are left out, since they mostly repeat its own.
[[nodiscard]] Story build_story(std::span<const TraceEvent> events, Instant end,
                                const std::string& broker);

}  // namespace cuvee::sim
