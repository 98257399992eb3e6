#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <optional>

#include "broker/base/text.h"
#include "broker/data/date_pattern.h"

// Reads a date as Joda does: first the fields of the text, and then the time that they make.

namespace cuvee {
namespace {

/// Joda reads a year of two digits within a century that moves on each year. A function has no
/// clock, so this is that century as it is in 2027.
constexpr std::int64_t short_year_min = 1947;

struct DateField {
  char letter;
  std::int64_t value;
  std::size_t position = 0;  ///< Of two fields that set the same thing, the later in the text wins.
};

struct DateFields {
  std::vector<DateField> fields;
  std::optional<absl::TimeZone> zone;
  std::optional<int> offset_seconds;
};

/// Takes one part after another from the start of a text. Each step says whether it fitted.
class DateFieldReader {
 public:
  explicit DateFieldReader(std::string_view text) : rest_(text) {}

  std::optional<DateFields> read(std::span<const DatePattern::Part> parts) && {
    for (std::size_t at = 0; at < parts.size(); ++at) {
      if (!read_part(parts[at], at + 1 < parts.size() && parts[at + 1].is_number())) {
        return std::nullopt;
      }
    }
    return rest_.empty() ? std::optional(std::move(found_)) : std::nullopt;
  }

 private:
  bool read_part(const DatePattern::Part& part, bool precedes_number) {
    switch (part.letter) {
      case 0:
        return take_ignoring_case(part.text);
      case 'z':
        return read_zone_name();
      case 'Z':
        return part.width > 2 ? read_zone_id() : read_offset();
      default:
        return part.is_number() ? read_number(part, precedes_number) : read_name(part);
    }
  }

  bool take_ignoring_case(std::string_view text) {
    const bool fits = equals_ignoring_case(rest_.substr(0, text.size()), text);
    rest_.remove_prefix(fits ? text.size() : 0);
    return fits;
  }

  static std::size_t digits_max(const DatePattern::Part& part, bool precedes_number) {
    switch (part.letter) {
      case 'y':
      case 'Y':
      case 'x':
        return precedes_number ? part.width : std::max<std::size_t>(part.width, 9);
      case 'S':
      case 'e':
        return part.width;
      default:
        return std::max<std::size_t>(part.width, part.letter == 'D' ? 3 : 2);
    }
  }

  bool read_number(const DatePattern::Part& part, bool precedes_number) {
    const bool takes_sign =
        part.is_short_year() ? !precedes_number : part.letter == 'y' || part.letter == 'x';
    const bool has_sign = takes_sign && (rest_.starts_with('-') || rest_.starts_with('+'));
    const bool is_negative = has_sign && rest_[0] == '-';
    rest_.remove_prefix(has_sign ? 1 : 0);
    std::string digits(rest_.substr(
        0, std::min(rest_.find_first_not_of("0123456789"), digits_max(part, precedes_number))));
    rest_.remove_prefix(digits.size());
    if (part.letter == 'S' && !digits.empty()) {
      digits.resize(3, '0');
    }
    std::int32_t number = 0;
    if (!absl::SimpleAtoi(digits, &number) ||
        (part.is_short_year() && precedes_number && digits.size() != 2)) {
      return false;
    }
    std::int64_t value = is_negative ? -number : number;
    if (part.is_short_year() && digits.size() == 2 && !has_sign) {
      value = short_year_min + (value + 100 - short_year_min % 100) % 100;
    }
    found_.fields.push_back({part.is_short_year() && part.letter == 'Y' ? 'y' : part.letter, value,
                             found_.fields.size()});
    return true;
  }

  /// A name is in full or has three letters, and is as printed or all in one case.
  bool read_name(const DatePattern::Part& part) {
    for (const std::size_t size : {std::string::npos, std::size_t{3}}) {
      for (std::size_t at = 0; at < part.names().size(); ++at) {
        const std::string_view name = part.names()[at].substr(0, size);
        if (rest_.starts_with(name) || rest_.starts_with(to_upper(name)) ||
            rest_.starts_with(to_lower(name))) {
          rest_.remove_prefix(name.size());
          found_.fields.push_back(
              {part.letter, static_cast<int>(at) + part.first_named(), found_.fields.size()});
          return true;
        }
      }
    }
    return false;
  }

  bool read_offset() {
    static const RE2 form(
        R"(([-+])([01]\d|2[0-3])(?::([0-5]\d)(?::([0-5]\d))?|([0-5]\d)([0-5]\d)?)?)");
    if (take_ignoring_case("Z")) {
      found_.offset_seconds = 0;
      return true;
    }
    re2::StringPiece text(rest_.data(), rest_.size());
    std::string sign;
    std::string digits[5];
    if (!RE2::Consume(&text, form, &sign, &digits[0], &digits[1], &digits[2], &digits[3],
                      &digits[4])) {
      return false;
    }
    rest_ = rest_.substr(rest_.size() - text.size());
    // Joda takes whatever could go on the offset for a part of it, and then fails.
    const bool lacks_seconds = digits[2].empty() && digits[4].empty();
    const bool goes_on =
        digits[1].empty()
            ? !rest_.empty() && absl::ascii_isdigit(static_cast<unsigned char>(rest_[0]))
            : rest_.starts_with(':');
    if (lacks_seconds && goes_on) {
      return false;
    }
    int seconds = 0;
    for (const std::string& part : {digits[0], digits[1] + digits[3], digits[2] + digits[4]}) {
      int number = 0;
      seconds = 60 * seconds + (absl::SimpleAtoi(part, &number) ? number : 0);
    }
    found_.offset_seconds = sign == "-" ? -seconds : seconds;
    return true;
  }

  bool take_zone(std::string_view id, std::size_t size) {
    const Result<absl::TimeZone> zone = find_time_zone(id, ZoneSyntax::joda);
    if (zone) {
      found_.zone = *zone;
      rest_.remove_prefix(size);
    }
    return zone.has_value();
  }

  /// Joda knows these names alone, and each stands for its zone in summer and winter alike.
  bool read_zone_name() {
    constexpr std::pair<std::string_view, std::string_view> zones[] = {
        {"UTC", "UTC"},
        {"UT", "UTC"},
        {"GMT", "UTC"},
        {"EST", "America/New_York"},
        {"EDT", "America/New_York"},
        {"CST", "America/Chicago"},
        {"CDT", "America/Chicago"},
        {"MST", "America/Denver"},
        {"MDT", "America/Denver"},
        {"PST", "America/Los_Angeles"},
        {"PDT", "America/Los_Angeles"}};
    for (const auto& [name, id] : zones) {
      if (rest_.starts_with(name)) {
        return take_zone(id, name.size());
      }
    }
    return false;
  }

  /// Reads the longest zone id with which the text begins.
  bool read_zone_id() {
    constexpr std::size_t id_bytes_max = 32;
    for (std::size_t size = std::min({rest_.size(), rest_.find(' '), id_bytes_max});
         size > 1 && absl::ascii_isupper(static_cast<unsigned char>(rest_[0])); --size) {
      if (take_zone(rest_.substr(0, size), size)) {
        return true;
      }
    }
    return false;
  }

  std::string_view rest_;
  DateFields found_;
};

/// Larger fields are set first.
int field_rank(char letter) {
  constexpr std::string_view ranks[] = {"yYx", "M",  "w",  "D", "d", "eE",
                                        "a",   "Hk", "Kh", "m", "s", "S"};
  return static_cast<int>(std::ranges::find_if(ranks,
                                               [letter](std::string_view letters) {
                                                 return letters.find(letter) !=
                                                        std::string_view::npos;
                                               }) -
                          std::begin(ranks));
}

/// A local time whose fields are set one after another.
struct LocalTime {
  absl::CivilDay day{1970, 1, 1};
  std::int64_t hour = 0;
  std::int64_t minute = 0;
  std::int64_t second = 0;
  std::int64_t millisecond = 0;

  /// Returns false if the value is out of range. With `floors`, it also resets the smaller fields
  /// of the date.
  bool set(DateField field, bool floors) {
    const std::int64_t value = field.value;
    const auto assign = [value](std::int64_t& target, std::int64_t first, std::int64_t last,
                                std::int64_t result) {
      target = result;
      return value >= first && value <= last;
    };
    switch (field.letter) {
      case 'a':
        return assign(hour, 0, 1, 12 * value + (floors ? 0 : hour % 12));
      case 'H':
        return assign(hour, 0, 23, value);
      case 'k':
        return assign(hour, 1, 24, value % 24);
      case 'K':
        return assign(hour, 0, 11, hour / 12 * 12 + value);
      case 'h':
        return assign(hour, 1, 12, hour / 12 * 12 + value % 12);
      case 'm':
        return assign(minute, 0, 59, value);
      case 's':
        return assign(second, 0, 59, value);
      case 'S':
        return assign(millisecond, 0, 999, value);
      default:
        return set_in_date(field.letter, value, floors);
    }
  }

 private:
  bool set_in_date(char letter, std::int64_t value, bool floors) {
    constexpr std::int64_t year_max = 292'000'000;
    const IsoWeek week = IsoWeek::of(day);
    const auto last_week_of = [](std::int64_t year) {
      return IsoWeek::of(absl::CivilDay(year, 12, 28)).week;
    };
    const auto move_to = [&](absl::CivilMonth month) {
      day = std::min(absl::CivilDay(month) + (floors ? 0 : day.day() - 1),
                     absl::CivilDay(month + 1) - 1);
    };
    const absl::CivilDay before = day;
    switch (letter) {
      case 'y':
      case 'Y':
        move_to(absl::CivilMonth(value, floors ? 1 : day.month()));
        return std::abs(value) <= year_max;
      case 'x':
        day = floors ? IsoWeek{value}.day()
                     : IsoWeek{value, std::min(week.week, last_week_of(value)), week.weekday}.day();
        return std::abs(value) <= year_max;
      case 'M':
        move_to(absl::CivilMonth(day.year(), value));
        return value >= 1 && value <= 12;
      case 'w':
        day += 7 * (value - week.week) - (floors ? week.weekday - 1 : 0);
        return value >= 1 && value <= last_week_of(week.year);
      case 'D':
        day = absl::CivilDay(day.year(), 1, value);
        return day.year() == before.year();
      case 'd':
        day = absl::CivilDay(day.year(), day.month(), value);
        return absl::CivilMonth(day) == absl::CivilMonth(before);
      default:
        day += value - week.weekday;
        return value >= 1 && value <= 7;
    }
  }
};

std::optional<LocalTime> local_time_of(std::vector<DateField> fields) {
  std::ranges::sort(fields, {}, [](DateField field) {
    return std::pair(field_rank(field.letter), field.position);
  });
  if (!fields.empty() && field_rank(fields[0].letter) >= field_rank('M') &&
      field_rank(fields[0].letter) <= field_rank('e')) {
    fields.insert(fields.begin(), {'y', 2000});  // A leap year, so that any day can be read.
  }
  // Joda sets every field twice, since a smaller one can have moved a larger.
  LocalTime time;
  for (const bool is_first_pass : {true, false}) {
    for (const DateField& field : fields) {
      if (!time.set(field, is_first_pass || &field == &fields.back())) {
        return std::nullopt;
      }
    }
  }
  return time;
}

}  // namespace

Status DatePattern::check_parsable() const {
  for (const Part& part : parts_) {
    if (part.letter == 'G' || part.letter == 'C') {
      return invalid(fmt::format("the letter '{}' of date pattern '{}' is supported only to print",
                                 part.letter, written_));
    }
  }
  return {};
}

Result<std::int64_t> DatePattern::parse(std::string_view text) const {
  CUVEE_TRY(check_parsable());
  std::optional<DateFields> read = DateFieldReader(text).read(parts_);
  const std::optional<LocalTime> time =
      read ? local_time_of(std::move(read->fields)) : std::nullopt;
  if (!time) {
    return invalid(fmt::format("'{}' is not a date of the form '{}'", text, written_));
  }
  const absl::CivilSecond civil =
      absl::CivilSecond(time->day) + (3600 * time->hour + 60 * time->minute + time->second);
  const absl::TimeZone zone =
      read->offset_seconds ? absl::UTCTimeZone() : read->zone.value_or(zone_);
  const absl::TimeZone::TimeInfo instants = zone.At(civil - read->offset_seconds.value_or(0));
  if (instants.kind == absl::TimeZone::TimeInfo::SKIPPED) {
    return invalid(fmt::format("the clocks of zone '{}' skip '{}'", zone.name(), text));
  }
  return absl::ToUnixMillis(instants.pre) + time->millisecond;
}

}  // namespace cuvee
