#include "broker/data/time_zone.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <vector>

#include "broker/base/file.h"
#include "broker/base/text.h"

namespace cuvee {
namespace {

using MaybeZone = std::optional<absl::TimeZone>;

struct ListedZone {
  std::string name;
  bool is_alias = false;
};

/// The zones of the machine's tzdata, by their names in lower case. The map is empty if that list
/// is not installed, and names must then have their proper case.
const std::map<std::string, ListedZone>& listed_zones() {
  static const auto zones = [] {
    std::map<std::string, ListedZone> found;
    const Result<std::string> list = read_whole_file("/usr/share/zoneinfo/tzdata.zi", 1 << 22);
    for (const std::string& line : split(list ? *list : "", '\n')) {
      if (line.starts_with("Z ") || line.starts_with("L ")) {
        const std::vector<std::string> words = split(line, ' ');
        const bool is_alias = line[0] == 'L';
        const std::string& name = is_alias ? words.back() : words[1];
        found[to_lower(name)] = {name, is_alias};
      }
    }
    return found;
  }();
  return zones;
}

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

MaybeZone load_zone(const std::string& name) {
  // The library also takes a path, "localtime" and names of its own for offsets.
  static const RE2 plain_name(R"([A-Z][\w+-]*(?:/[A-Z][\w+-]*){0,2})");
  const bool is_possible = listed_zones().empty() || listed_zones().contains(to_lower(name));
  absl::TimeZone zone;
  if (name == "Factory" || !is_possible || !RE2::FullMatch(name, plain_name) ||
      !absl::LoadTimeZone(name, &zone)) {
    return std::nullopt;
  }
  return zone;
}

/// The groups of `form` are a sign, hours, minutes and seconds.
MaybeZone match_offset(const std::string& name, const RE2& form, int hours_max) {
  std::string sign;
  std::string digits[3];
  if (!RE2::FullMatch(name, form, &sign, &digits[0], &digits[1], &digits[2])) {
    return std::nullopt;
  }
  int seconds = 0;
  for (const std::string& part : digits) {
    int number = 0;
    seconds = 60 * seconds + (absl::SimpleAtoi(part, &number) ? number : 0);
  }
  if (seconds > 3600 * hours_max || seconds >= 24 * 3600) {
    return std::nullopt;
  }
  return absl::FixedTimeZone(sign == "-" ? -seconds : seconds);
}

MaybeZone find_joda_zone(const std::string& name) {
  static const RE2 offset(R"((?:UTC|GMT|UT)?([-+])(\d\d)(?::?([0-5]\d)(?::?([0-5]\d))?)?)");
  if (is_among(name, {"UTC", "UT", "Z"})) {
    return absl::UTCTimeZone();
  }
  const MaybeZone fixed = match_offset(name, offset, 24);
  return fixed ? fixed : load_zone(name);
}

MaybeZone find_java_util_zone(const std::string& name) {
  static const std::map<std::string_view, const char*> short_names = {
      {"ACT", "Australia/Darwin"},
      {"AET", "Australia/Sydney"},
      {"AGT", "America/Argentina/Buenos_Aires"},
      {"ART", "Africa/Cairo"},
      {"AST", "America/Anchorage"},
      {"BET", "America/Sao_Paulo"},
      {"BST", "Asia/Dhaka"},
      {"CAT", "Africa/Harare"},
      {"CNT", "America/St_Johns"},
      {"CST", "America/Chicago"},
      {"CTT", "Asia/Shanghai"},
      {"EAT", "Africa/Addis_Ababa"},
      {"ECT", "CET"},
      {"IET", "America/Indiana/Indianapolis"},
      {"IST", "Asia/Kolkata"},
      {"JST", "Asia/Tokyo"},
      {"MIT", "Pacific/Apia"},
      {"NET", "Asia/Yerevan"},
      {"NST", "Pacific/Auckland"},
      {"PLT", "Asia/Karachi"},
      {"PNT", "America/Phoenix"},
      {"PRT", "America/Puerto_Rico"},
      {"PST", "America/Los_Angeles"},
      {"SST", "Pacific/Guadalcanal"},
      {"VST", "Asia/Ho_Chi_Minh"}};
  static const RE2 offset(R"(GMT([-+])(\d\d?)(?::?([0-5]\d))?())");
  if (is_among(name, {"UTC", "GMT"})) {
    return absl::UTCTimeZone();
  }
  if (const auto found = short_names.find(name); found != short_names.end()) {
    return load_zone(found->second);
  }
  const MaybeZone fixed = match_offset(name, offset, 24);
  return fixed || name == "ROC" ? fixed : load_zone(name);
}

/// Finds the zone that Joda makes of a java.util.TimeZone of this name.
MaybeZone find_converted_zone(const std::string& name) {
  if (is_among(name, {"EST", "MST"})) {
    return load_zone(name == "EST" ? "America/New_York" : "America/Denver");
  }
  // Java may know such a place, though this machine's tzdata does not.
  static const RE2 place(
      "(Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|SystemV|US)/"
      "[A-Z].*");
  const MaybeZone zone = find_java_util_zone(name);
  return zone || RE2::FullMatch(name, place) ? zone : absl::UTCTimeZone();
}

bool is_missing_from_java_time(std::string_view name) {
  return is_among(name, {"EST", "MST", "HST", "ROC"});
}

/// Names such as "UTC+7", and offsets with seconds, are refused: what they become depends on the
/// version of Java.
MaybeZone find_java_time_zone(const std::string& name) {
  static const RE2 offset(R"((?:GMT)?([-+])(\d|\d\d)(?::?([0-5]\d))?())");
  static const RE2 one_digit_and_minutes(R"(.*[-+]\d:?\d\d)");
  if (is_among(name, {"UTC", "UT", "Z"})) {
    return absl::UTCTimeZone();
  }
  if (is_missing_from_java_time(name) || RE2::FullMatch(name, one_digit_and_minutes)) {
    return std::nullopt;
  }
  const MaybeZone fixed = match_offset(name, offset, 18);
  return fixed ? fixed : load_zone(name);
}

MaybeZone find_keyed_zone(const std::string& written) {
  static const RE2 utc("(?:etc/)?(?:utc|z|ut|uct|gmt|gmt0|greenwich|universal|zulu)");
  static const RE2 hours(R"((?:etc/)?(?:utc|gmt|ut)?([-+])(\d\d?)()())");
  static const RE2 minutes(R"((?:etc/)?(?:utc|gmt|ut)?([-+])(\d\d):([0-5]\d)())");
  std::string name = to_lower(written);
  if (RE2::FullMatch(name, utc)) {
    return absl::UTCTimeZone();
  }
  if (const MaybeZone fixed = match_offset(name, minutes, 14)) {
    return fixed;
  }
  if (RE2::FullMatch(name, hours)) {
    if (name.starts_with("etc/gmt")) {
      name[7] = name[7] == '+' ? '-' : '+';  // POSIX counts hours west of Greenwich.
    }
    return match_offset(name, hours, 14);
  }
  const auto listed = listed_zones().find(name);
  name = listed != listed_zones().end() ? listed->second.name : written;
  return is_missing_from_java_time(name) ? std::nullopt : load_zone(name);
}

Result<absl::TimeZone> zone_or_error(const MaybeZone& zone, std::string_view name) {
  if (!zone) {
    return invalid(fmt::format("unknown time zone '{}'", name));
  }
  return *zone;
}

std::int64_t shifted_by_seconds(std::int64_t milliseconds, int seconds) {
  return static_cast<std::int64_t>(std::clamp<__int128>(
      __int128{milliseconds} + __int128{1000} * seconds, INT64_MIN, INT64_MAX));
}

}  // namespace

Result<absl::TimeZone> find_time_zone(std::string_view name, ZoneSyntax syntax) {
  constexpr MaybeZone (*finders[])(const std::string&) = {find_joda_zone, find_converted_zone,
                                                          find_java_time_zone, find_keyed_zone};
  return zone_or_error(finders[static_cast<std::size_t>(syntax)](std::string(name)), name);
}

bool is_fixed_offset(absl::TimeZone zone) {
  return zone == absl::UTCTimeZone() || zone.name().starts_with("Fixed/");
}

std::string zone_id(absl::TimeZone zone) {
  if (zone == absl::UTCTimeZone() || !is_fixed_offset(zone)) {
    return zone.name();
  }
  const bool has_seconds = zone.At(absl::UnixEpoch()).offset % 60 != 0;
  return absl::FormatTime(has_seconds ? "%E*z" : "%Ez", absl::UnixEpoch(), zone);
}

bool is_zone_alias(absl::TimeZone zone) {
  if (is_fixed_offset(zone)) {
    return false;
  }
  const std::string name = zone.name();
  const auto listed = listed_zones().find(to_lower(name));
  return name.find('/') == std::string::npos ||
         (listed != listed_zones().end() && listed->second.is_alias);
}

Result<DefaultZone> DefaultZone::named(std::string_view name) {
  CUVEE_ASSIGN(const absl::TimeZone rules,
               zone_or_error(find_java_util_zone(std::string(name)), name));
  DefaultZone zone;
  absl::TimeZone::CivilTransition change;
  if (rules.At(absl::UnixEpoch()).offset != 0 ||
      rules.NextTransition(absl::InfinitePast(), &change)) {
    zone.rules_ = rules;
  }
  return zone;
}

std::int64_t DefaultZone::to_wall_clock(std::int64_t milliseconds) const {
  return rules_ ? shifted_by_seconds(milliseconds,
                                     rules_->At(absl::FromUnixMillis(milliseconds)).offset)
                : milliseconds;
}

std::string DefaultZone::format(std::int64_t milliseconds) const {
  return format_timestamp(to_wall_clock(milliseconds));
}

Result<Value> DefaultZone::parse_value(Type type, std::string_view text) const {
  Result<Value> in_utc = cuvee::parse_value(type, text);
  static const RE2 local{std::string(local_timestamp_regex)};
  if (!rules_ || type != Type::timestamp || !in_utc || !RE2::FullMatch(std::string(text), local)) {
    return in_utc;
  }
  const absl::TimeZone::CivilInfo wall =
      absl::UTCTimeZone().At(absl::FromUnixMillis(in_utc->as_integer()));
  const absl::TimeZone::TimeInfo instants = rules_->At(wall.cs);
  return Value::timestamp(
      absl::ToUnixMillis(std::max(instants.pre, instants.post) + wall.subsecond));
}

}  // namespace cuvee
