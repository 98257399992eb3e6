#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "broker/data/time_zone.h"

namespace cuvee {

/// A pattern in Joda's notation, such as `yyyy-MM-dd HH:mm`, compiled for one zone. Names of days
/// and months are English.
class DatePattern {
 public:
  /// A run of one pattern letter, or text that stands for itself.
  struct Part {
    char letter = 0;
    std::size_t width = 0;
    std::string text = {};

    [[nodiscard]] bool is_number() const;
    [[nodiscard]] bool is_short_year() const {
      return width == 2 && (letter == 'y' || letter == 'Y' || letter == 'x');
    }
    /// The full names of the part's values, from first_named() on. Empty unless the part stands for
    /// a name.
    [[nodiscard]] std::span<const std::string_view> names() const;
    [[nodiscard]] int first_named() const { return letter == 'E' || letter == 'M' ? 1 : 0; }

    bool operator==(const Part&) const = default;
  };

  /// Fails for `zzzz` and for a letter that Joda lacks, and names the letter.
  [[nodiscard]] static Result<DatePattern> compile(std::string_view pattern, absl::TimeZone zone);

  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }

  /// Fails if `z` or `ZZZ` asks for a name of the zone that Java may spell otherwise.
  [[nodiscard]] Status check_printable(std::int64_t milliseconds) const;
  [[nodiscard]] std::string print(std::int64_t milliseconds) const;
  /// Fails for the letters G and C.
  [[nodiscard]] Status check_parsable() const;
  /// Fails for a local time that the zone skips. A local time that occurs twice is read as the
  /// earlier.
  [[nodiscard]] Result<std::int64_t> parse(std::string_view text) const;

  bool operator==(const DatePattern&) const = default;

 private:
  std::string written_;
  std::vector<Part> parts_;
  absl::TimeZone zone_;
};

/// A day in the ISO calendar of weeks. A week belongs to the year that has its Thursday.
struct IsoWeek {
  std::int64_t year = 0;
  int week = 1;
  int weekday = 1;  ///< Monday is 1.

  [[nodiscard]] static IsoWeek of(absl::CivilDay day);
  [[nodiscard]] absl::CivilDay day() const;
};

}  // namespace cuvee
