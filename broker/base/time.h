#pragma once

#include <chrono>
#include <string>

namespace cuvee {

using namespace std::chrono_literals;

using Duration = std::chrono::nanoseconds;

/// The clock of Instant. It has no now(), since only a runtime can tell the time.
struct WorldClock {
  using duration = Duration;
};

/// Time since the world began. It never decreases, and is unrelated to the time of day.
using Instant = std::chrono::time_point<WorldClock, Duration>;
using TimeOfDay = std::chrono::sys_time<std::chrono::milliseconds>;

/// A deadline that does not come.
inline constexpr Instant never = Instant::max();

[[nodiscard]] constexpr std::int64_t to_milliseconds(Duration duration) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(duration).count();
}

/// Formats a duration for people to read: "250ms", "1.5s", "2m5s".
[[nodiscard]] std::string to_string(Duration duration);

}  // namespace cuvee
