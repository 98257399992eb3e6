#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "broker/protocol/date_pattern.h"
#include "broker/protocol/schema.h"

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
  /// How that column stores its times. A TIMESTAMP is milliseconds then, and not text.
  [[nodiscard]] static Result<DateTimeFormat> of_cells(const Field& field);

  [[nodiscard]] bool is_pattern() const { return kind_ == Kind::pattern; }
  [[nodiscard]] absl::TimeZone zone() const { return zone_; }
  /// Of a format that is no pattern: its units since 1970, truncated.
  [[nodiscard]] std::int64_t count_at(std::int64_t milliseconds) const;

  /// `value` is a cell of the column as text. A TIMESTAMP cell is its milliseconds.
  [[nodiscard]] Result<std::int64_t> to_milliseconds(std::string_view value) const;
  /// A cell of the column as text, truncated. A TIMESTAMP is written in UTC.
  [[nodiscard]] std::string from_milliseconds(std::int64_t milliseconds) const;
  /// Fails if that text might not be Pinot's: see DatePattern::check_printable.
  [[nodiscard]] Status check_printable(std::int64_t milliseconds) const;

  /// Whether equal cells of the two formats are the same instant.
  [[nodiscard]] bool means_the_same_as(const DateTimeFormat& other) const;
  /// Such a table's time boundary steps back a day, even if it is pushed hourly.
  [[nodiscard]] bool is_in_days() const;
  /// Whether cells sort as the instants that Pinot records for them do.
  [[nodiscard]] bool keeps_order() const;

 private:
  enum class Kind { epoch, timestamp, pattern };

  Kind kind_ = Kind::epoch;
  std::int64_t unit_nanoseconds_ = 1'000'000;
  std::int64_t size_ = 1;
  std::optional<DatePattern> pattern_;  ///< Of that kind, unless it is ISO 8601.
  absl::TimeZone zone_;
};

}  // namespace cuvee
