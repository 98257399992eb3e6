#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "broker/data/date_pattern.h"
#include "broker/data/schema.h"

namespace cuvee {

/// The length of "DAYS", "SECONDS" and the rest of Java's TimeUnit, named in any case.
[[nodiscard]] std::optional<std::int64_t> nanoseconds_in_time_unit(std::string_view unit);

/// How a date-time column spells an instant: the `format` of its field spec. Both of Pinot's
/// notations are read: `1:DAYS:EPOCH`, `1:DAYS:SIMPLE_DATE_FORMAT:yyyyMMdd tz(Asia/Tokyo)`, and
/// `EPOCH|SECONDS|5`, `SIMPLE_DATE_FORMAT|yyyy-MM-dd|UTC`, `TIMESTAMP`.
class DateTimeFormat {
 public:
  /// A pattern letter that is not supported is refused by name.
  [[nodiscard]] static Result<DateTimeFormat> parse(std::string_view format);
  /// The format of the field's stored cells. A TIMESTAMP is stored as milliseconds, and not as
  /// text.
  [[nodiscard]] static Result<DateTimeFormat> of_cells(const Field& field);

  [[nodiscard]] bool is_pattern() const { return kind_ == Kind::pattern; }
  [[nodiscard]] absl::TimeZone zone() const { return zone_; }
  /// The format's units since 1970, truncated. The format must not be a pattern.
  [[nodiscard]] std::int64_t count_at(std::int64_t milliseconds) const;

  /// `value` is a cell of the column as text. A TIMESTAMP cell is its milliseconds.
  [[nodiscard]] Result<std::int64_t> to_milliseconds(std::string_view value) const;
  /// Writes the time as a cell of the column, truncated to its unit. A TIMESTAMP is written in UTC.
  [[nodiscard]] std::string from_milliseconds(std::int64_t milliseconds) const;
  /// Fails if from_milliseconds() might differ from Pinot's text: see DatePattern::check_printable.
  [[nodiscard]] Status check_printable(std::int64_t milliseconds) const;

  /// Whether equal cells of the two formats are the same instant.
  [[nodiscard]] bool means_the_same_as(const DateTimeFormat& other) const;
  /// Whether the unit is days. The time boundary of such a table steps back a day, even if the
  /// table is pushed hourly.
  [[nodiscard]] bool is_in_days() const;
  /// Whether cells sort as the instants that Pinot records for them do.
  [[nodiscard]] bool keeps_order() const;

 private:
  enum class Kind { epoch, timestamp, pattern };

  Kind kind_ = Kind::epoch;
  std::int64_t unit_nanoseconds_ = 1'000'000;
  std::int64_t size_ = 1;
  std::optional<DatePattern> pattern_;  ///< Set for Kind::pattern, unless the format is ISO 8601.
  absl::TimeZone zone_;
};

}  // namespace cuvee
