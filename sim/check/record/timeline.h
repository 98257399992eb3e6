#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "broker/base/time.h"

namespace cuvee::sim::check {

/// A time before every event of a run.
inline constexpr Instant always = Instant::min();

/// The span of time from which an answer may take its state.
struct TimeWindow {
  Instant from;
  Instant until;
};

inline constexpr TimeWindow all_time{always, never};

/// The values that one thing has had. The first is T{}.
template <class T>
class Timeline {
 public:
  struct Entry {
    Instant since;
    T value;
  };

  /// A value that is set `always` takes the place of the first.
  void set(Instant since, T value) {
    if (since == always) {
      entries_.clear();
    }
    entries_.push_back({since, std::move(value)});
  }

  [[nodiscard]] const T& latest() const { return entries_.back().value; }

  /// The values that held at some time from `from` to `until`, oldest first. Never empty.
  [[nodiscard]] std::span<const Entry> during(Instant from, Instant until) const {
    auto first = std::ranges::lower_bound(entries_, from, {}, &Entry::since);
    if (first != entries_.begin()) {
      --first;
    }
    return {first, std::ranges::upper_bound(entries_, until, {}, &Entry::since)};
  }

  /// Whether `holds` was true of some value within the window.
  [[nodiscard]] bool ever(TimeWindow window, const auto& holds) const {
    return std::ranges::any_of(during(window.from, window.until), holds, &Entry::value);
  }
  /// Whether `holds` was true of every value within the window.
  [[nodiscard]] bool throughout(TimeWindow window, const auto& holds) const {
    return std::ranges::all_of(during(window.from, window.until), holds, &Entry::value);
  }

 private:
  std::vector<Entry> entries_{{always, T{}}};
};

}  // namespace cuvee::sim::check
