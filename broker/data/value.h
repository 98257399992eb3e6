#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "broker/base/result.h"
#include "broker/data/decimal.h"
#include "broker/data/type.h"

namespace cuvee {

/// One typed cell, or a literal. Bulk data belongs in a Column.
class Value {
 public:
  /// Makes a null of type UNKNOWN.
  Value() = default;

  [[nodiscard]] static Value null(Type type = Type::unknown) { return {type, {}}; }
  [[nodiscard]] static Value int32(std::int32_t value) { return integer(Type::int32, value); }
  [[nodiscard]] static Value int64(std::int64_t value) { return integer(Type::int64, value); }
  [[nodiscard]] static Value float32(float value) { return real(Type::float32, value); }
  [[nodiscard]] static Value float64(double value) { return real(Type::float64, value); }
  [[nodiscard]] static Value boolean(bool value) { return integer(Type::boolean, value ? 1 : 0); }
  [[nodiscard]] static Value timestamp(std::int64_t milliseconds) {
    return integer(Type::timestamp, milliseconds);
  }
  [[nodiscard]] static Value string(std::string value) {
    return text(Type::string, std::move(value));
  }
  [[nodiscard]] static Value bytes(std::string value) {
    return text(Type::bytes, std::move(value));
  }
  [[nodiscard]] static Value decimal(const Decimal& value) {
    return text(Type::decimal, value.to_string());
  }
  /// `type` is the array's type, such as Type::int32_array. No element may be null.
  [[nodiscard]] static Value array(Type type, std::vector<Value> elements) {
    return {type, std::move(elements)};
  }

  // These make a value from its stored form. Storage lists the types that each one takes.
  [[nodiscard]] static Value integer(Type type, std::int64_t value) { return {type, value}; }
  [[nodiscard]] static Value real(Type type, double value) { return {type, value}; }
  [[nodiscard]] static Value text(Type type, std::string value) { return {type, std::move(value)}; }

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] bool is_null() const { return content_.index() == 0; }

  // Each of these accessors asserts that the value is not null and has the matching storage.
  [[nodiscard]] std::int64_t as_integer() const;
  [[nodiscard]] double as_real() const;
  [[nodiscard]] const std::string& as_text() const;
  [[nodiscard]] const std::vector<Value>& elements() const;
  /// The value must be a BIG_DECIMAL.
  [[nodiscard]] Decimal as_decimal() const;
  /// Converts a BIG_DECIMAL, or any scalar that is stored as an integer or a real.
  [[nodiscard]] double to_double() const;

  /// Values are equal if they have the same type and compare() gives 0: NaN equals NaN, and null
  /// equals null.
  bool operator==(const Value& other) const;

 private:
  using Content =
      std::variant<std::monostate, std::int64_t, double, std::string, std::vector<Value>>;

  Value(Type type, Content content) : type_(type), content_(std::move(content)) {}

  Type type_ = Type::unknown;
  Content content_;
};

/// Orders as Java's Double.compare does: -0.0 is below 0.0, and NaN is above everything.
[[nodiscard]] int compare_reals(double left, double right);
/// Orders UTF-8 text as Java's String.compareTo does, by UTF-16 code units.
[[nodiscard]] int compare_strings(std::string_view left, std::string_view right);
/// Orders two cells of a type with text storage: strings by compare_strings(), bytes as unsigned,
/// and decimals by value.
[[nodiscard]] int compare_texts(Type type, std::string_view left, std::string_view right);
/// Pinot's order, as -1, 0 or 1. Null is largest, and arrays go element by element. Numbers of
/// different types compare by value; other values that differ in storage, by type.
[[nodiscard]] int compare(const Value& left, const Value& right);

/// Reads a scalar as a server reads a literal: "1.0" is no INT, BYTES are hexadecimal, a BOOLEAN is
/// true for "true" or "1" and otherwise false, and a TIMESTAMP is as for parse_timestamp.
/// The error is Pinot's: "Cannot convert value: 'x' to type: INT".
[[nodiscard]] Result<Value> parse_value(Type type, std::string_view text);
/// Writes a value as Pinot prints it: 1.0E7, true, 2024-01-02 03:04:05.0, 00ff, null, [1, 2]. Text
/// is not quoted.
[[nodiscard]] std::string to_string(const Value& value);

/// These write a number as Java does: 1.0, 1.0E7, 1.0E-4, Infinity, NaN.
[[nodiscard]] std::string format_double(double value);
[[nodiscard]] std::string format_float(float value);
inline constexpr std::size_t real_text_max = 32;
/// Writes format_double()'s text into `room`, which has real_text_max bytes. Returns the end of the
/// text.
[[nodiscard]] char* write_double(char* room, double value);
/// Writes the time in UTC, as in "2024-01-02 03:04:05.0".
[[nodiscard]] std::string format_timestamp(std::int64_t milliseconds);
/// Reads milliseconds, "2024-01-02", "2024-01-02 03:04[:05[.678]]", or ISO 8601 with or without a
/// zone.
[[nodiscard]] Result<std::int64_t> parse_timestamp(std::string_view text);
[[nodiscard]] std::string to_hex(std::string_view bytes);

}  // namespace cuvee
