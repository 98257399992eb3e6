#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/result.h"
#include "broker/base/time.h"

// The kinds of value that faults and scenario files share. Each parser reads what its writer
// writes.

namespace cuvee::sim {

/// These bounds keep sums of times far from overflow.
inline constexpr Duration duration_max = 24h * 30;
inline constexpr Duration offset_max = 24h * 3653;

/// Reads a duration such as "200ms", "1.5s", "2m5s" or "1h", from zero to duration_max.
[[nodiscard]] Result<Duration> parse_duration(std::string_view text);
/// Reads a duration with an optional sign, of up to ten years.
[[nodiscard]] Result<Duration> parse_offset(std::string_view text);
[[nodiscard]] std::string write_duration(Duration duration);

/// Reads a rate such as "1MB/s", "64kB/s" or "100B/s", in powers of 1000. The least is 1B/s.
[[nodiscard]] Result<std::uint64_t> parse_rate(std::string_view text);
[[nodiscard]] std::string write_rate(std::uint64_t bytes_per_second);

[[nodiscard]] Result<std::int64_t> parse_int(std::string_view text, std::int64_t low,
                                             std::int64_t high);

/// Makes a message such as "unknown key 'row'; did you mean 'rows'?". If no valid name is near and
/// there are few, it lists them all.
[[nodiscard]] std::string unknown(std::string_view what, std::string_view given,
                                  const std::vector<std::string>& valid);

}  // namespace cuvee::sim
