#include "broker/compute/functions/calendar.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/text.h"
#include "broker/data/date_pattern.h"

namespace cuvee {
namespace {

std::int64_t months_in(CalendarUnit unit) {
  return unit == CalendarUnit::year ? 12 : (unit == CalendarUnit::quarter ? 3 : 1);
}

absl::CivilDay monday_of(absl::CivilDay day) {
  return absl::PrevWeekday(day + 1, absl::Weekday::monday);
}

absl::Time add_months(absl::Time time, std::int64_t months) {
  const absl::CivilDay day = absl::ToCivilDay(time, absl::UTCTimeZone());
  const absl::CivilMonth month = absl::CivilMonth(day) + months;
  const absl::CivilDay moved =
      std::min(absl::CivilDay(month) + (day.day() - 1), absl::CivilDay(month + 1) - 1);
  return time + absl::Hours(24) * (moved - day);
}

}  // namespace

Result<CalendarUnit> parse_calendar_unit(std::string_view name) {
  constexpr std::string_view names[] = {"millisecond", "second", "minute",  "hour", "day",
                                        "week",        "month",  "quarter", "year"};
  std::string singular = to_lower(name);
  singular.resize(singular.size() - (singular.ends_with('s') ? 1 : 0));
  const auto* found = std::ranges::find(names, singular);
  if (found == std::end(names)) {
    return invalid(fmt::format("'{}' is not a unit from millisecond to year", name));
  }
  return static_cast<CalendarUnit>(found - std::begin(names));
}

std::int64_t milliseconds_in(CalendarUnit unit) {
  constexpr std::int64_t lengths[] = {1, 1000, 60'000, 3'600'000, 86'400'000, 604'800'000};
  return lengths[static_cast<std::size_t>(unit)];
}

std::int64_t floor_time(std::int64_t time, CalendarUnit unit, absl::TimeZone zone,
                        std::int64_t size) {
  using enum CalendarUnit;
  const absl::Time instant = absl::FromUnixMillis(time);
  const absl::TimeZone::CivilInfo civil = zone.At(instant);
  if (unit < day) {
    // The start is found by stepping back, so that an hour which a change of offset repeats stays
    // two hours.
    const std::int64_t in_day = 1000 * (civil.cs - absl::CivilSecond(absl::CivilDay(civil.cs))) +
                                absl::ToInt64Milliseconds(civil.subsecond);
    const auto larger = static_cast<CalendarUnit>(static_cast<int>(unit) + 1);
    return absl::ToUnixMillis(instant - absl::Milliseconds(in_day % milliseconds_in(larger) %
                                                           (size * milliseconds_in(unit))));
  }
  absl::CivilDay first(civil.cs);
  if (unit == day) {
    first -= (first.day() - 1) % size;
  } else if (unit == week) {
    first = monday_of(first);
  } else {
    first = absl::CivilMonth(first) - (first.month() - 1) % months_in(unit);
  }
  return absl::ToUnixMillis(absl::FromCivil(first, zone));
}

Result<std::int64_t> add_to_time(std::int64_t time, CalendarUnit unit, std::int64_t count) {
  constexpr std::int64_t past_any_month = std::int64_t{1} << 40;
  const absl::Time start = absl::FromUnixMillis(time);
  const absl::Time end =
      unit <= CalendarUnit::week
          ? start + absl::Milliseconds(milliseconds_in(unit)) * count
          : add_months(start, std::clamp(count, -past_any_month, past_any_month) * months_in(unit));
  if (end < absl::FromUnixMillis(INT64_MIN) || end > absl::FromUnixMillis(INT64_MAX)) {
    return invalid("the time does not fit a LONG");
  }
  return absl::ToUnixMillis(end);
}

std::int64_t units_between(std::int64_t from, std::int64_t to, CalendarUnit unit) {
  const absl::Time early = absl::FromUnixMillis(std::min(from, to));
  const absl::Time late = absl::FromUnixMillis(std::max(from, to));
  std::int64_t count = 0;
  if (unit <= CalendarUnit::week) {
    count = (late - early) / absl::Milliseconds(milliseconds_in(unit));
  } else {
    const absl::TimeZone utc = absl::UTCTimeZone();
    const std::int64_t months = absl::ToCivilMonth(late, utc) - absl::ToCivilMonth(early, utc);
    count = (months - (add_months(early, months) > late ? 1 : 0)) / months_in(unit);
  }
  return from <= to ? count : -count;
}

Result<std::int64_t> calendar_field(std::string_view field, std::int64_t time,
                                    absl::TimeZone zone) {
  const absl::TimeZone::CivilInfo civil = zone.At(absl::FromUnixMillis(time));
  const absl::CivilDay day(civil.cs);
  const IsoWeek week = IsoWeek::of(day);
  const std::pair<std::string_view, std::int64_t> fields[] = {
      {"YEAR", day.year()},
      {"YOW", week.year},
      {"QUARTER", (day.month() + 2) / 3},
      {"MONTH", day.month()},
      {"WEEK", week.week},
      {"DOY", absl::GetYearDay(day)},
      {"DAY", day.day()},
      {"DOW", week.weekday},
      {"HOUR", civil.cs.hour()},
      {"MINUTE", civil.cs.minute()},
      {"SECOND", civil.cs.second()},
      {"MILLISECOND", absl::ToInt64Milliseconds(civil.subsecond)}};
  for (const auto& [name, value] : fields) {
    if (name == field) {
      return value;
    }
  }
  return invalid(fmt::format("'{}' is not a field of a date", field));
}

}  // namespace cuvee
