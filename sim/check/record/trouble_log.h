#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "broker/helix/record.h"
#include "broker/runtime/event.h"
#include "sim/check/record/facts.h"
#include "sim/check/record/timeline.h"

namespace cuvee::sim::check {

/// One span of time in which something was wrong with some nodes, or with the links between them.
struct Trouble {
  FaultEffect effect;
  Instant from;
  Instant until = never;

  [[nodiscard]] bool is(std::initializer_list<Symptom> symptoms) const {
    return std::ranges::find(symptoms, effect.symptom) != symptoms.end();
  }
  /// Whether it is in the node itself, and not on its links.
  [[nodiscard]] bool is_in(std::string_view node) const;
  /// Whether it is on the link between the two nodes, in either direction.
  [[nodiscard]] bool is_between(std::string_view one, std::string_view other) const;
};

/// Keeps each fault as a span of time, so that an error can be traced to the fault behind it. A
/// node that goes down has a span of its own too, since it may serve again long after its fault
/// has ended.
class TroubleLog {
 public:
  void on_faults(const std::vector<FaultEffect>& in_force, Instant now);
  void on_mark(std::string_view node, const Event& event, Instant now);
  /// The node serves again. A server does so once it has joined its cluster, and not at its start.
  void on_ready(std::string_view node, Instant now);

  /// The latest trouble within the window for which `holds` is true, or null. The pointer lasts.
  [[nodiscard]] const Trouble* find(TimeWindow window, const auto& holds) const {
    for (auto trouble = troubles_.rbegin(); trouble != troubles_.rend(); ++trouble) {
      if (trouble->from <= window.until && trouble->until >= window.from && holds(*trouble)) {
        return &*trouble;
      }
    }
    return nullptr;
  }
  /// How often the faults in force have changed within the window.
  [[nodiscard]] std::int64_t count_changes(TimeWindow window) const;

 private:
  void note_down(std::string_view node, Instant now);

  std::deque<Trouble> troubles_;
  std::vector<Instant> changes_;
  std::vector<Trouble*> in_force_;
  NameMap<Trouble*> down_;  ///< By node.
  std::set<std::string, std::less<>> started_;
  std::string last_fault_;  ///< The fault that was given last, as written.
};

}  // namespace cuvee::sim::check
