#include "broker/protocol/date_time_format.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <vector>

#include "broker/protocol/time_zone.h"
#include "broker/runtime/allowance.h"

namespace cuvee {
namespace {

constexpr std::int64_t nanoseconds_a_millisecond = 1'000'000;
constexpr std::int64_t nanoseconds_a_day = 86'400'000'000'000;

/// A run of one pattern letter, or text that stands for itself.
struct PatternPart {
  char letter = 0;
  std::size_t width = 0;
  std::string text;

  [[nodiscard]] bool is_number() const {
    return std::string_view("yYdHhmsS").find(letter) != std::string_view::npos ||
           (letter == 'M' && width <= 2);
  }
};

Result<std::vector<PatternPart>> split_pattern(std::string_view pattern) {
  std::vector<PatternPart> parts;
  bool quoted = false;
  for (std::size_t at = 0; at < pattern.size();) {
    const char c = pattern[at];
    const std::size_t run = std::min(pattern.find_first_not_of(c, at), pattern.size()) - at;
    if (c == '\'') {
      parts.push_back({0, 0, std::string(run / 2, c)});
      quoted = quoted != (run % 2 == 1);
    } else if (quoted || !absl::ascii_isalpha(static_cast<unsigned char>(c))) {
      parts.push_back({0, 0, std::string(run, c)});
    } else if (parts.push_back({c, run, {}});
               !parts.back().is_number() &&
               std::string_view("MZEa").find(c) == std::string_view::npos) {
      return invalid(
          fmt::format("the letter '{}' of date pattern '{}' is not supported", c, pattern));
    }
    at += run;
  }
  return parts;
}

std::string print_part(const PatternPart& part, absl::Time time, absl::TimeZone zone) {
  const absl::TimeZone::CivilInfo civil = zone.At(time);
  const auto padded = [&](std::int64_t number) {
    return fmt::format("{:0{}}", number, part.width);
  };
  switch (part.letter) {
    case 'y':
    case 'Y':
      return padded(part.width == 2 ? civil.cs.year() % 100 : civil.cs.year());
    case 'M':
      return part.is_number() ? padded(civil.cs.month())
                              : absl::FormatTime(part.width == 3 ? "%b" : "%B", time, zone);
    case 'd':
      return padded(civil.cs.day());
    case 'H':
      return padded(civil.cs.hour());
    case 'h':
      return padded((civil.cs.hour() + 11) % 12 + 1);
    case 'a':
      return civil.cs.hour() < 12 ? "AM" : "PM";
    case 'E':
      return absl::FormatTime(part.width <= 3 ? "%a" : "%A", time, zone);
    case 'm':
      return padded(civil.cs.minute());
    case 's':
      return padded(civil.cs.second());
    case 'S': {
      std::string digits = fmt::format("{:03}", absl::ToInt64Milliseconds(civil.subsecond));
      digits.resize(part.width, '0');
      return digits;
    }
    case 'Z':
      return part.width > 2 ? zone.name()
                            : absl::FormatTime(part.width == 1 ? "%z" : "%Ez", time, zone);
    default:
      return part.text;
  }
}

/// Cuts `value` into the text of each letter. A number that another follows has a fixed width.
std::optional<std::map<char, std::string>> cut_by_pattern(const std::vector<PatternPart>& parts,
                                                          std::string_view value) {
  std::map<char, std::string> fields;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const PatternPart& part = parts[i];
    std::size_t size = part.text.size();
    if (part.is_number()) {
      const bool is_fixed = i + 1 < parts.size() && parts[i + 1].is_number();
      size = std::min(value.find_first_not_of("0123456789"), is_fixed ? part.width : 9);
    } else if (part.letter == 'Z') {
      size = value.find_first_not_of("Z+-:0123456789");
    } else if (part.letter != 0) {
      size = std::ranges::find_if_not(value, absl::ascii_isalpha) - value.begin();
    }
    const std::string_view text = value.substr(0, size);
    if (part.letter == 0 ? text != part.text : text.empty()) {
      return std::nullopt;
    }
    fields[part.letter == 'Y' ? 'y' : part.letter] = text;
    value.remove_prefix(text.size());
  }
  return value.empty() ? std::optional(fields) : std::nullopt;
}

std::optional<absl::Time> parse_by_pattern(const std::vector<PatternPart>& parts,
                                           std::string_view value, absl::TimeZone zone) {
  auto fields = cut_by_pattern(parts, value);
  if (!fields) {
    return std::nullopt;
  }
  const auto field = [&](char letter, const char* absent) -> std::string& {
    return fields->try_emplace(letter, absent).first->second;
  };
  if (std::string& year = field('y', "1970"); year.size() == 2) {
    year.insert(0, year < "70" ? "20" : "19");
  }
  if (int hour = 0; absl::SimpleAtoi(field('h', ""), &hour)) {
    if (hour < 1 || hour > 12) {
      return std::nullopt;
    }
    field('H', "") =
        fmt::format("{}", hour % 12 + (absl::AsciiStrToUpper(field('a', "")) == "PM" ? 12 : 0));
  }
  const std::string text = fmt::format("{} {} {} {} {} {}.{} {}", field('y', ""), field('M', "1"),
                                       field('d', "1"), field('H', "0"), field('m', "0"),
                                       field('s', "0"), field('S', "0"), field('Z', ""));
  const std::string format =
      fmt::format("%Y {} %d %H %M %E*S{}", field('M', "")[0] <= '9' ? "%m" : "%b",
                  field('Z', "").empty() ? "" : " %Ez");
  absl::Time time;
  return absl::ParseTime(format, text, zone, &time, nullptr) ? std::optional(time) : std::nullopt;
}

std::optional<absl::Time> parse_iso(const std::string& value, absl::TimeZone zone) {
  for (const char* format : {"%Y-%m-%dT%H:%M:%E*S%Ez", "%Y-%m-%dT%H:%M:%E*S", "%Y-%m-%dT%H:%M",
                             "%Y-%m-%dT%H", "%Y-%m-%d", "%Y-%m", "%Y"}) {
    if (absl::Time time; absl::ParseTime(format, value, zone, &time, nullptr)) {
      return time;
    }
  }
  return std::nullopt;
}

/// The notation with bars, as the one with colons: size, unit, kind and pattern.
std::vector<std::string> format_fields(const std::string& format) {
  if (format.empty() || absl::ascii_isdigit(static_cast<unsigned char>(format[0]))) {
    std::vector<std::string> fields = absl::StrSplit(format, absl::MaxSplits(':', 3));
    fields.resize(4);
    return fields;
  }
  std::vector<std::string> bars = absl::StrSplit(format, absl::MaxSplits('|', 2));
  bars.resize(3);
  if (bars[0] == "SIMPLE_DATE_FORMAT") {
    return {"1", "DAYS", bars[0], bars[2].empty() ? bars[1] : bars[1] + " tz(" + bars[2] + ")"};
  }
  return {bars[2].empty() ? "1" : bars[2], bars[1].empty() ? "MILLISECONDS" : bars[1], bars[0], ""};
}

}  // namespace

std::optional<std::int64_t> nanoseconds_in_time_unit(std::string_view unit) {
  static const std::map<std::string, std::int64_t> lengths = {
      {"NANOSECONDS", 1},         {"MICROSECONDS", 1'000},     {"MILLISECONDS", 1'000'000},
      {"SECONDS", 1'000'000'000}, {"MINUTES", 60'000'000'000}, {"HOURS", 3'600'000'000'000},
      {"DAYS", nanoseconds_a_day}};
  const auto found = lengths.find(absl::AsciiStrToUpper(std::string(unit)));
  return found == lengths.end() ? std::nullopt : std::optional(found->second);
}

Result<DateTimeFormat> DateTimeFormat::parse(std::string_view format) {
  const std::vector<std::string> fields = format_fields(std::string(format));
  const std::optional<std::int64_t> unit = nanoseconds_in_time_unit(fields[1]);
  const std::string kind = absl::AsciiStrToUpper(fields[2]);
  int size = 0;
  if (!absl::SimpleAtoi(fields[0], &size) || size <= 0 || !unit ||
      (kind != "EPOCH" && kind != "TIMESTAMP" && kind != "SIMPLE_DATE_FORMAT")) {
    return invalid(fmt::format(
        "'{}' is not a date-time format, such as 1:DAYS:EPOCH or SIMPLE_DATE_FORMAT|yyyy-MM-dd",
        format));
  }
  DateTimeFormat parsed;
  if (kind == "TIMESTAMP") {
    parsed.kind_ = Kind::timestamp;
    return parsed;
  }
  parsed.unit_nanoseconds_ = *unit;
  parsed.size_ = size;
  if (kind == "SIMPLE_DATE_FORMAT") {
    std::pair<std::string, std::string> halves = absl::StrSplit(fields[3], "tz(");
    absl::StripAsciiWhitespace(&halves.first);
    CUVEE_TRY(parsed.set_pattern(halves.first, halves.second.substr(0, halves.second.find(')'))));
  }
  return parsed;
}

Result<DateTimeFormat> DateTimeFormat::of_pattern(std::string_view pattern, std::string_view zone) {
  DateTimeFormat format;
  CUVEE_TRY(format.set_pattern(pattern, zone));
  return format;
}

std::int64_t DateTimeFormat::count_at(std::int64_t milliseconds) const {
  return static_cast<std::int64_t>(std::clamp<__int128>(
      __int128{milliseconds} * nanoseconds_a_millisecond / unit_nanoseconds_ / size_, INT64_MIN,
      INT64_MAX));
}

Status DateTimeFormat::set_pattern(std::string_view pattern, std::string_view zone) {
  constexpr std::size_t pattern_bytes_max = 1024;
  if (pattern.size() > pattern_bytes_max) {
    return invalid(fmt::format("a date's pattern is longer than {} bytes", pattern_bytes_max));
  }
  spend_effort(32 * pattern.size());
  kind_ = Kind::pattern;
  pattern_ = pattern;
  zone_ = zone;
  CUVEE_TRY(split_pattern(pattern_));
  CUVEE_TRY(find_time_zone(zone_));
  return {};
}

Result<std::int64_t> DateTimeFormat::to_milliseconds(std::string_view value) const {
  if (kind_ == Kind::pattern) {
    const absl::TimeZone zone = *find_time_zone(zone_);
    const auto time = pattern_.empty() ? parse_iso(std::string(value), zone)
                                       : parse_by_pattern(*split_pattern(pattern_), value, zone);
    if (!time) {
      return invalid(fmt::format("'{}' is not a date of the form '{}'", value,
                                 pattern_.empty() ? "ISO 8601" : pattern_));
    }
    return absl::ToUnixMillis(*time);
  }
  std::int64_t count = 0;
  std::int64_t milliseconds = 0;
  if (!absl::SimpleAtoi(std::string(value), &count) ||
      __builtin_mul_overflow(count, size_, &count) ||
      __builtin_add_overflow(__int128{count} * unit_nanoseconds_ / nanoseconds_a_millisecond, 0,
                             &milliseconds)) {
    return invalid(fmt::format("'{}' is not a count of time units since 1970", value));
  }
  return milliseconds;
}

std::string DateTimeFormat::from_milliseconds(std::int64_t milliseconds) const {
  const absl::Time time = absl::FromUnixMillis(milliseconds);
  if (kind_ == Kind::epoch) {
    return fmt::format("{}", count_at(milliseconds));
  }
  if (kind_ == Kind::timestamp) {
    // As Java's Timestamp prints: at least one digit of the fraction.
    std::string text = absl::FormatTime("%Y-%m-%d %H:%M:%E*S", time, absl::UTCTimeZone());
    return milliseconds % 1000 == 0 ? text + ".0" : text;
  }
  const absl::TimeZone zone = *find_time_zone(zone_);
  if (pattern_.empty()) {
    return absl::FormatTime("%Y-%m-%dT%H:%M:%S", time, zone) +
           (zone.At(time).offset == 0 ? "Z" : absl::FormatTime("%Ez", time, zone));
  }
  std::string text;
  const auto parts = split_pattern(pattern_);
  for (const PatternPart& part : *parts) {
    text += print_part(part, time, zone);
  }
  return text;
}

bool DateTimeFormat::is_in_days() const { return unit_nanoseconds_ == nanoseconds_a_day; }

bool DateTimeFormat::keeps_order() const {
  if (kind_ != Kind::pattern) {
    return size_ == 1;  // Pinot leaves the size out of a segment's times.
  }
  std::string letters;
  const auto parts = split_pattern(pattern_);
  for (const PatternPart& part : *parts) {
    letters.append(part.letter == 0 ? 0 : part.width, part.letter);
  }
  // Local hours repeat and are skipped.
  const bool is_utc = zone_.empty() || zone_ == "UTC";
  return letters == "yyyy" || letters == "yyyyMM" || letters == "yyyyMMdd" ||
         (is_utc && (letters == "yyyyMMddHH" || letters == "yyyyMMddHHmm" ||
                     letters == "yyyyMMddHHmmss" || letters == "yyyyMMddHHmmssSSS"));
}

}  // namespace cuvee
