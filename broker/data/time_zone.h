#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "broker/data/value.h"

namespace cuvee {

/// Pinot hands a zone's name to one of four Java parsers, which differ. All of them take
/// "Asia/Tokyo".
enum class ZoneSyntax : std::uint8_t {
  /// Joda's DateTimeZone.forID, which also takes "+05:30", "+0530" and "GMT+05". Its EST has no
  /// summer time.
  joda,
  /// java.util.TimeZone, which also takes "GMT+5", and "PST" or "EST" for a city's zone. It reads
  /// anything else as UTC, even "+05:30".
  java_util,
  /// java.time.ZoneId, which also takes "+5", "+0530" and "GMT+5".
  java_time,
  /// Pinot's TimeZoneKey, which takes names in any case, "+5", "+05:30" and "UTC+5".
  zone_key,
};

/// Finds a zone as the Java parser of `syntax` does. No name gives the machine's own zone.
[[nodiscard]] Result<absl::TimeZone> find_time_zone(std::string_view name, ZoneSyntax syntax);
/// "UTC", "+05:30" or "Asia/Tokyo": a name that ZoneSyntax::joda reads back.
[[nodiscard]] std::string zone_id(absl::TimeZone zone);
/// Whether the zone was found by an alias, such as "US/Pacific".
[[nodiscard]] bool is_zone_alias(absl::TimeZone zone);
/// Whether the zone was made from an offset, or is UTC.
[[nodiscard]] bool is_fixed_offset(absl::TimeZone zone);

/// Matches the text of a TIMESTAMP that has no offset, for RE2 and for Java. Its group is that text
/// without the spaces around it.
inline constexpr std::string_view local_timestamp_regex =
    R"(^\s*(\d{4}-\d+-\d+(?:[ Tt][\d:.]+)?)\s*$)";

/// The zone in which one node reads and writes the text of a TIMESTAMP, as a JVM does in its
/// default zone.
class DefaultZone {
 public:
  static constexpr std::string_view property = "user.timezone";

  /// The default zone is UTC.
  constexpr DefaultZone() = default;
  /// Takes what a JVM takes, and refuses a name that a JVM would silently take for UTC.
  [[nodiscard]] static Result<DefaultZone> named(std::string_view name);

  [[nodiscard]] bool is_utc() const { return !rules_; }
  [[nodiscard]] absl::TimeZone rules() const { return rules_.value_or(absl::UTCTimeZone()); }

  /// Shifts an instant by the zone's offset, so that its time in UTC reads as the local time here.
  [[nodiscard]] std::int64_t to_wall_clock(std::int64_t milliseconds) const;
  /// Writes a TIMESTAMP in this zone, as in "2024-01-02 03:04:05.0".
  [[nodiscard]] std::string format(std::int64_t milliseconds) const;
  /// Reads a value as cuvee::parse_value does, but a TIMESTAMP in this zone. A local time that
  /// occurs twice is read as the later, and one that is skipped is read by the offset before the
  /// change.
  [[nodiscard]] Result<Value> parse_value(Type type, std::string_view text) const;

 private:
  std::optional<absl::TimeZone> rules_;
};

}  // namespace cuvee
