#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "broker/runtime/result.h"
#include "broker/runtime/time.h"

// The small words that faults and scenario files share. Each reads back what it writes.

namespace cuvee::sim {

/// Far from where adding times would overflow.
inline constexpr Duration duration_max = 24h * 30;
inline constexpr Duration offset_max = 24h * 3653;

/// "200ms", "1.5s", "2m5s", "1h": from zero to duration_max.
[[nodiscard]] Result<Duration> parse_duration(std::string_view text);
/// The same with an optional sign, up to ten years.
[[nodiscard]] Result<Duration> parse_offset(std::string_view text);
[[nodiscard]] std::string write_duration(Duration duration);

/// "1MB/s", "64kB/s", "100B/s", in powers of 1000. At least a byte a second.
[[nodiscard]] Result<std::uint64_t> parse_rate(std::string_view text);
[[nodiscard]] std::string write_rate(std::uint64_t bytes_per_second);

[[nodiscard]] Result<std::int64_t> parse_whole(std::string_view text, std::int64_t low,
                                               std::int64_t high);

/// "unknown key 'row'; did you mean 'rows'?". If nothing is near and there are few, it lists them.
[[nodiscard]] std::string unknown(std::string_view what, std::string_view given,
                                  const std::vector<std::string>& valid);

}  // namespace cuvee::sim
