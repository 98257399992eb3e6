#include "broker/data/date_pattern.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "broker/runtime/allowance.h"

namespace cuvee {
namespace {

constexpr std::size_t pattern_bytes_max = 1024;
constexpr std::size_t effort_per_date_pattern_byte = 32;

/// The value of a letter. For a name, it is the position among Part::names.
std::int64_t field_value(char letter, absl::CivilSecond time) {
  const absl::CivilDay day(time);
  switch (letter) {
    case 'G':
      return day.year() > 0 ? 1 : 0;
    case 'C':
      return std::abs(day.year()) / 100;
    case 'Y':
      return std::abs(day.year());
    case 'y':
      return day.year();
    case 'x':
      return IsoWeek::of(day).year;
    case 'w':
      return IsoWeek::of(day).week;
    case 'e':
    case 'E':
      return IsoWeek::of(day).weekday;
    case 'D':
      return absl::GetYearDay(day);
    case 'M':
      return day.month();
    case 'd':
      return day.day();
    case 'a':
      return time.hour() / 12;
    case 'K':
      return time.hour() % 12;
    case 'h':
      return (time.hour() + 11) % 12 + 1;
    case 'H':
      return time.hour();
    case 'k':
      return (time.hour() + 23) % 24 + 1;
    case 'm':
      return time.minute();
    default:
      return time.second();
  }
}

/// Whether Java's short name for the zone at that time is known to be tzdata's. Java has names of
/// its own where tzdata has numbers, and gives every past time one of today's names.
bool has_java_abbreviation(absl::TimeZone zone, absl::Time time) {
  const std::string_view name = zone.At(time).zone_abbr;
  const auto is_name_in = [&](int month) {
    const auto today = zone.At(absl::FromCivil(absl::CivilDay(2025, month, 15), zone));
    return name == today.zone_abbr && zone.At(time).is_dst == today.is_dst;
  };
  const std::string id = zone.name();
  const bool is_named_otherwise = id == "Africa/Windhoek" || id == "America/Adak" ||
                                  id == "America/Atka" || id == "US/Aleutian" || id == "MET";
  return absl::ascii_isalpha(static_cast<unsigned char>(name[0])) && !is_named_otherwise &&
         (is_name_in(1) || is_name_in(7));
}

}  // namespace

IsoWeek IsoWeek::of(absl::CivilDay day) {
  const int weekday = static_cast<int>(absl::GetWeekday(day)) + 1;
  const absl::CivilDay thursday = day + (4 - weekday);
  return {thursday.year(), (absl::GetYearDay(thursday) + 6) / 7, weekday};
}

absl::CivilDay IsoWeek::day() const {
  const absl::CivilDay in_first_week(year, 1, 4);
  return in_first_week + (7 * (week - 1) + weekday - of(in_first_week).weekday);
}

bool DatePattern::Part::is_number() const {
  return (letter != 0 && std::string_view("CYyxweDdKhHkmsS").find(letter) != std::string::npos) ||
         (letter == 'M' && width <= 2);
}

std::span<const std::string_view> DatePattern::Part::names() const {
  static constexpr std::string_view eras[] = {"BC", "AD"};
  static constexpr std::string_view halves[] = {"AM", "PM"};
  static constexpr std::string_view days[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                              "Friday", "Saturday", "Sunday"};
  static constexpr std::string_view months[] = {"January",   "February", "March",    "April",
                                                "May",       "June",     "July",     "August",
                                                "September", "October",  "November", "December"};
  if (letter == 'G' || letter == 'a') {
    return letter == 'G' ? eras : halves;
  }
  if (letter == 'E') {
    return days;
  }
  return letter == 'M' && width > 2 ? months : std::span<const std::string_view>();
}

Result<DatePattern> DatePattern::compile(std::string_view pattern, absl::TimeZone zone) {
  if (pattern.empty() || pattern.size() > pattern_bytes_max) {
    return invalid(pattern.empty() ? "a date's pattern is empty"
                                   : fmt::format("a date's pattern is longer than {} bytes",
                                                 pattern_bytes_max));
  }
  spend_effort(effort_per_date_pattern_byte * pattern.size());
  DatePattern compiled;
  compiled.written_ = pattern;
  compiled.zone_ = zone;
  bool quoted = false;
  for (std::size_t at = 0; at < pattern.size();) {
    const char c = pattern[at];
    const std::size_t run = std::min(pattern.find_first_not_of(c, at), pattern.size()) - at;
    at += run;
    if (c == '\'' || quoted || !absl::ascii_isalpha(static_cast<unsigned char>(c))) {
      if (compiled.parts_.empty() || compiled.parts_.back().letter != 0) {
        compiled.parts_.emplace_back();
      }
      compiled.parts_.back().text.append(c == '\'' ? run / 2 : run, c);
      quoted = quoted != (c == '\'' && run % 2 == 1);
      continue;
    }
    const Part& part = compiled.parts_.emplace_back(Part{c, run});
    if (!part.is_number() && part.names().empty() && c != 'Z' && (c != 'z' || run > 3)) {
      return invalid(fmt::format("the letter '{}' of date pattern '{}' is not supported",
                                 std::string(c == 'z' ? run : 1, c), pattern));
    }
  }
  return compiled;
}

Status DatePattern::check_printable(std::int64_t milliseconds) const {
  for (const Part& part : parts_) {
    const bool is_unsure =
        part.letter == 'z' ? !is_fixed_offset(zone_) &&
                                 !has_java_abbreviation(zone_, absl::FromUnixMillis(milliseconds))
                           : part.letter == 'Z' && part.width > 2 && is_zone_alias(zone_);
    if (is_unsure) {
      return invalid(fmt::format(
          "the letter '{}' of date pattern '{}' is not supported in zone '{}'; use Z or ZZ",
          std::string(part.width, part.letter), written_, zone_.name()));
    }
  }
  return {};
}

std::string DatePattern::print(std::int64_t milliseconds) const {
  const absl::Time time = absl::FromUnixMillis(milliseconds);
  const absl::TimeZone::CivilInfo civil = zone_.At(time);
  std::string text;
  for (const Part& part : parts_) {
    if (part.letter == 0) {
      text += part.text;
    } else if (part.letter == 'z') {
      text += is_fixed_offset(zone_) ? zone_id(zone_) : civil.zone_abbr;
    } else if (part.letter == 'Z') {
      text += part.width > 2 ? zone_id(zone_)
                             : absl::FormatTime(part.width == 1 ? "%z" : "%Ez", time, zone_);
    } else if (part.letter == 'S') {
      const std::size_t end = text.size() + part.width;
      fmt::format_to(std::back_inserter(text), "{:03}", absl::ToInt64Milliseconds(civil.subsecond));
      text.resize(end, '0');
    } else if (const std::int64_t value = field_value(part.letter, civil.cs); part.is_number()) {
      text += value < 0 && !part.is_short_year() ? "-" : "";
      fmt::format_to(std::back_inserter(text), "{:0{}}",
                     part.is_short_year() ? std::abs(value) % 100 : std::abs(value), part.width);
    } else {
      text += part.names()[value - part.first_named()].substr(
          0, part.width > 3 ? std::string::npos : 3);
    }
  }
  return text;
}

}  // namespace cuvee
