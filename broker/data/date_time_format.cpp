#include "broker/data/date_time_format.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/time/time.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <vector>

#include "broker/base/containers.h"
#include "broker/base/text.h"
#include "broker/data/value.h"

namespace cuvee {
namespace {

constexpr std::int64_t nanoseconds_a_millisecond = 1'000'000;
constexpr std::int64_t nanoseconds_a_day = 86'400'000'000'000;

std::optional<absl::Time> parse_iso(const std::string& value, absl::TimeZone zone) {
  for (const char* format : {"%Y-%m-%dT%H:%M:%E*S%Ez", "%Y-%m-%dT%H:%M:%E*S", "%Y-%m-%dT%H:%M",
                             "%Y-%m-%dT%H", "%Y-%m-%d", "%Y-%m", "%Y"}) {
    if (absl::Time time; absl::ParseTime(format, value, zone, &time, nullptr)) {
      return time;
    }
  }
  return std::nullopt;
}

/// Splits either notation into the fields of the one with colons: size, unit, kind and pattern.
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
  return find_value(lengths, absl::AsciiStrToUpper(std::string(unit)));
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
    static const RE2 with_zone(R"((.*) tz *\((.+)\).*)");
    parsed.kind_ = Kind::pattern;
    std::string pattern = fields[3];
    if (std::string zone; RE2::FullMatch(fields[3], with_zone, &pattern, &zone)) {
      CUVEE_ASSIGN(parsed.zone_, find_time_zone(trim(zone), ZoneSyntax::java_util));
    }
    if (!trim(pattern).empty()) {
      CUVEE_ASSIGN(parsed.pattern_, DatePattern::compile(trim(pattern), parsed.zone_));
    }
  }
  return parsed;
}

Result<DateTimeFormat> DateTimeFormat::of_cells(const Field& field) {
  const Type type = element_type(field.type);
  if (type == Type::timestamp) {
    return DateTimeFormat();
  }
  CUVEE_ASSIGN(DateTimeFormat format, parse(field.format));
  return format.kind_ == Kind::timestamp && type != Type::string ? DateTimeFormat() : format;
}

std::int64_t DateTimeFormat::count_at(std::int64_t milliseconds) const {
  return static_cast<std::int64_t>(std::clamp<__int128>(
      __int128{milliseconds} * nanoseconds_a_millisecond / unit_nanoseconds_ / size_, INT64_MIN,
      INT64_MAX));
}

Result<std::int64_t> DateTimeFormat::to_milliseconds(std::string_view value) const {
  if (pattern_) {
    return pattern_->parse(value);
  }
  if (kind_ == Kind::pattern) {
    const std::optional<absl::Time> time = parse_iso(std::string(value), zone_);
    if (!time) {
      return invalid(fmt::format("'{}' is not a date of the form 'ISO 8601'", value));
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
  if (kind_ == Kind::epoch) {
    return fmt::format("{}", count_at(milliseconds));
  }
  if (kind_ == Kind::timestamp) {
    return format_timestamp(milliseconds);
  }
  return pattern_ ? pattern_->print(milliseconds)
                  : absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixMillis(milliseconds),
                                     absl::UTCTimeZone());
}

Status DateTimeFormat::check_printable(std::int64_t milliseconds) const {
  return pattern_ ? pattern_->check_printable(milliseconds) : Status();
}

bool DateTimeFormat::means_the_same_as(const DateTimeFormat& other) const {
  if (is_pattern() || other.is_pattern()) {
    return kind_ == other.kind_ && pattern_ == other.pattern_ && zone_ == other.zone_;
  }
  return __int128{unit_nanoseconds_} * size_ == __int128{other.unit_nanoseconds_} * other.size_;
}

bool DateTimeFormat::is_in_days() const { return unit_nanoseconds_ == nanoseconds_a_day; }

bool DateTimeFormat::keeps_order() const {
  if (kind_ != Kind::pattern) {
    return size_ == 1;  // Pinot leaves the size out of a segment's times.
  }
  std::string letters;
  for (const DatePattern::Part& part :
       pattern_ ? std::span(pattern_->parts()) : std::span<const DatePattern::Part>()) {
    letters.append(part.width, part.letter);
  }
  // Outside UTC, hours can repeat, so only patterns without hours keep the order.
  const bool is_utc = zone_ == absl::UTCTimeZone();
  return letters == "yyyy" || letters == "yyyyMM" || letters == "yyyyMMdd" ||
         (is_utc && (letters == "yyyyMMddHH" || letters == "yyyyMMddHHmm" ||
                     letters == "yyyyMMddHHmmss" || letters == "yyyyMMddHHmmssSSS"));
}

}  // namespace cuvee
