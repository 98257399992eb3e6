#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "broker/base/result.h"

namespace cuvee {

/// Bounds the digits and the scale of every decimal that is read or computed.
inline constexpr int decimal_digits_max = 4096;

enum class Rounding : std::uint8_t { down, floor, ceiling, half_up, half_even };

/// Java's BigDecimal: an integer times ten to the power of minus the scale.
class Decimal {
 public:
  Decimal() = default;
  explicit Decimal(std::int64_t value);

  /// Reads "-12.50" or "1e3", keeping the scale as written.
  [[nodiscard]] static Result<Decimal> parse(std::string_view text);
  /// Converts by the double's shortest decimal spelling. Fails for NaN and the infinities.
  [[nodiscard]] static Result<Decimal> from_double(double value);
  /// Reads the wire form: a 16-bit scale, then the integer in big-endian two's complement.
  [[nodiscard]] static Result<Decimal> decode(std::string_view bytes);
  [[nodiscard]] std::string encode() const;

  /// Writes the number with no exponent, as responses show it.
  [[nodiscard]] std::string to_plain_string() const;
  /// Writes an exponent only if the scale is negative ("1E+2"), so that parse() gives the same
  /// scale back.
  [[nodiscard]] std::string to_string() const;
  [[nodiscard]] double to_double() const;
  /// Drops the fraction and keeps the low 64 bits, as Java does.
  [[nodiscard]] std::int64_t to_int64() const;

  [[nodiscard]] int scale() const { return scale_; }
  [[nodiscard]] int sign() const { return digits_ == "0" ? 0 : (negative_ ? -1 : 1); }
  [[nodiscard]] Decimal negated() const;
  /// Removes trailing zeros, so that equal numbers have equal text.
  [[nodiscard]] Decimal stripped() const;

  // Arithmetic fails past decimal_digits_max, and on a zero divisor.
  [[nodiscard]] Result<Decimal> plus(const Decimal& other) const;
  [[nodiscard]] Result<Decimal> minus(const Decimal& other) const;
  [[nodiscard]] Result<Decimal> times(const Decimal& other) const;
  [[nodiscard]] Result<Decimal> divided_by(const Decimal& other, int scale, Rounding mode) const;
  [[nodiscard]] Result<Decimal> rescaled(int scale, Rounding mode) const;

  /// Compares by value: 1.0 equals 1.
  std::strong_ordering operator<=>(const Decimal& other) const;
  bool operator==(const Decimal& other) const { return (*this <=> other) == 0; }

 private:
  friend struct DecimalParts;

  std::string digits_ = "0";  ///< No sign and no leading zero.
  int scale_ = 0;
  bool negative_ = false;
};

}  // namespace cuvee
