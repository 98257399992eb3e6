#pragma once

#include <cstdint>
#include <string_view>

#include "broker/data/time_zone.h"

// The ISO calendar over milliseconds since 1970. Weeks begin on Monday.

namespace cuvee {

enum class CalendarUnit : std::uint8_t {
  millisecond,
  second,
  minute,
  hour,
  day,
  week,
  month,
  quarter,
  year,
};

/// Reads a unit's name in any case, with or without an s at the end.
[[nodiscard]] Result<CalendarUnit> parse_calendar_unit(std::string_view name);
/// The fixed length of a unit. Requires a unit of at most a week.
[[nodiscard]] std::int64_t milliseconds_in(CalendarUnit unit);

/// The start of the unit in which `time` lies. A unit up to a day can be taken `size` at a time,
/// counted from the start of the next larger one: hours from midnight, and days from the first.
[[nodiscard]] std::int64_t floor_time(std::int64_t time, CalendarUnit unit, absl::TimeZone zone,
                                      std::int64_t size = 1);
/// Adds `count` units in UTC. A day that the new month lacks becomes its last. Fails outside the
/// range of a LONG.
[[nodiscard]] Result<std::int64_t> add_to_time(std::int64_t time, CalendarUnit unit,
                                               std::int64_t count);
/// The number of whole units from `from` to `to`, in UTC.
[[nodiscard]] std::int64_t units_between(std::int64_t from, std::int64_t to, CalendarUnit unit);

/// Extracts a field of `time`. `field` is YEAR, YOW (the year of the week), QUARTER, MONTH, WEEK,
/// DOY, DAY, DOW (Monday is 1), HOUR, MINUTE, SECOND or MILLISECOND.
[[nodiscard]] Result<std::int64_t> calendar_field(std::string_view field, std::int64_t time,
                                                  absl::TimeZone zone);

}  // namespace cuvee
