#include "broker/data/decimal.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>
#include <cmath>
#include <iterator>

#include "broker/data/value.h"
#include "broker/runtime/allowance.h"

namespace cuvee {

using BigInteger = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                 boost::multiprecision::et_off>;

/// The bridge to Boost's integers, which stay out of the header.
struct DecimalParts {
  /// Converting between decimal and binary digits takes quadratic time.
  static void spend_on_conversion(std::size_t digits) {
    constexpr std::size_t effort_per_number = 16;
    constexpr std::size_t digit_pairs_per_effort = 512;
    spend_effort(effort_per_number + digits * digits / digit_pairs_per_effort);
  }

  static Result<Decimal> make(bool negative, std::string digits, std::int64_t scale) {
    digits.erase(0, std::min(digits.find_first_not_of('0'), digits.size() - 1));
    if (digits.size() > decimal_digits_max || std::abs(scale) > decimal_digits_max) {
      return invalid(fmt::format("a decimal has more than {} digits", decimal_digits_max));
    }
    Decimal decimal;
    decimal.negative_ = negative && digits != "0";
    decimal.digits_ = std::move(digits);
    decimal.scale_ = static_cast<int>(scale);
    return decimal;
  }

  static Result<Decimal> make(const BigInteger& unscaled, std::int64_t scale) {
    std::string digits = abs(unscaled).str();
    spend_on_conversion(digits.size());
    return make(unscaled < 0, std::move(digits), scale);
  }

  /// The unscaled integer, with `zeros` zeros appended.
  static BigInteger unscaled(const Decimal& decimal, int zeros = 0) {
    if (decimal.sign() == 0) {
      return 0;
    }
    spend_on_conversion(decimal.digits_.size() + zeros);
    const BigInteger magnitude(decimal.digits_ + std::string(zeros, '0'));
    return decimal.negative_ ? -magnitude : magnitude;
  }
};

namespace {

BigInteger divide_rounding(const BigInteger& dividend, const BigInteger& divisor, Rounding mode) {
  BigInteger quotient;
  BigInteger remainder;
  divide_qr(dividend, divisor, quotient, remainder);
  if (remainder == 0) {
    return quotient;
  }
  const int sign = dividend.sign() * divisor.sign();
  const int half = (abs(remainder) * 2).compare(abs(divisor));
  const bool away = (mode == Rounding::floor && sign < 0) ||
                    (mode == Rounding::ceiling && sign > 0) ||
                    (mode == Rounding::half_up && half >= 0) ||
                    (mode == Rounding::half_even && (half > 0 || (half == 0 && quotient % 2 != 0)));
  return away ? quotient + sign : quotient;
}

bool take_minus_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) {
    text.remove_prefix(1);
  }
  return negative;
}

bool is_digit_run(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

Decimal::Decimal(std::int64_t value) : digits_(std::to_string(value)), negative_(value < 0) {
  digits_.erase(0, negative_ ? 1 : 0);
}

Result<Decimal> Decimal::parse(std::string_view text) {
  const auto refuse = [text] { return invalid(fmt::format("'{}' is not a decimal number", text)); };
  std::string_view mantissa = text.substr(0, text.find_first_of("eE"));
  std::int64_t scale = 0;
  if (mantissa.size() < text.size()) {
    std::string_view exponent = text.substr(mantissa.size() + 1);
    const bool negative = take_minus_sign(exponent);
    std::int32_t power = 0;
    if (!is_digit_run(exponent) ||
        std::from_chars(exponent.begin(), exponent.end(), power).ec != std::errc()) {
      return refuse();
    }
    scale = negative ? power : -power;
  }
  const bool negative = take_minus_sign(mantissa);
  std::string digits(mantissa);
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    scale += static_cast<std::int64_t>(digits.size() - point);
  }
  if (!is_digit_run(digits)) {
    return refuse();
  }
  return DecimalParts::make(negative, std::move(digits), scale);
}

Result<Decimal> Decimal::from_double(double value) { return parse(format_double(value)); }

Result<Decimal> Decimal::decode(std::string_view bytes) {
  if (bytes.size() < 3 || bytes.size() > decimal_digits_max) {
    return invalid(fmt::format("a decimal cannot have {} bytes", bytes.size()));
  }
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  BigInteger unscaled;
  import_bits(unscaled, data + 2, data + bytes.size(), 8);
  if (data[2] >= 0x80) {
    unscaled -= BigInteger(1) << (8 * (bytes.size() - 2));
  }
  return DecimalParts::make(unscaled, static_cast<std::int16_t>(data[0] << 8 | data[1]));
}

std::string Decimal::encode() const {
  // The two's complement of -n is the inverse of n - 1.
  const BigInteger magnitude = abs(DecimalParts::unscaled(*this)) - (negative_ ? 1 : 0);
  std::vector<std::uint8_t> body;
  export_bits(magnitude, std::back_inserter(body), 8);
  if (body.front() >= 0x80) {
    body.insert(body.begin(), 0);
  }
  std::string bytes{static_cast<char>(scale_ >> 8), static_cast<char>(scale_)};
  for (const std::uint8_t byte : body) {
    bytes.push_back(static_cast<char>(negative_ ? ~byte : byte));
  }
  return bytes;
}

std::string Decimal::to_plain_string() const {
  std::string text = digits_;
  if (scale_ > 0) {
    const auto fraction = static_cast<std::size_t>(scale_);
    text.insert(0, fraction + 1 - std::min(text.size(), fraction + 1), '0');
    text.insert(text.size() - fraction, 1, '.');
  } else if (sign() != 0) {
    text.append(-scale_, '0');
  }
  return negative_ ? "-" + text : text;
}

std::string Decimal::to_string() const {
  return scale_ >= 0 ? to_plain_string()
                     : fmt::format("{}{}E+{}", negative_ ? "-" : "", digits_, -scale_);
}

double Decimal::to_double() const { return parse_value(Type::float64, to_string())->as_real(); }

std::int64_t Decimal::to_int64() const {
  const std::string plain = to_plain_string();
  std::uint64_t low_bits = 0;
  for (std::size_t at = negative_ ? 1 : 0; at < plain.size() && plain[at] != '.'; ++at) {
    low_bits = low_bits * 10 + static_cast<std::uint64_t>(plain[at] - '0');
  }
  return static_cast<std::int64_t>(negative_ ? 0 - low_bits : low_bits);
}

Decimal Decimal::negated() const {
  Decimal result = *this;
  result.negative_ = sign() > 0;
  return result;
}

Decimal Decimal::stripped() const {
  Decimal result = sign() == 0 ? Decimal() : *this;
  while (result.digits_.size() > 1 && result.digits_.back() == '0' &&
         result.scale_ > -decimal_digits_max) {
    result.digits_.pop_back();
    --result.scale_;
  }
  return result;
}

Result<Decimal> Decimal::plus(const Decimal& other) const {
  const int scale = std::max(scale_, other.scale_);
  return DecimalParts::make(DecimalParts::unscaled(*this, scale - scale_) +
                                DecimalParts::unscaled(other, scale - other.scale_),
                            scale);
}

Result<Decimal> Decimal::minus(const Decimal& other) const { return plus(other.negated()); }

Result<Decimal> Decimal::times(const Decimal& other) const {
  return DecimalParts::make(DecimalParts::unscaled(*this) * DecimalParts::unscaled(other),
                            scale_ + other.scale_);
}

Result<Decimal> Decimal::divided_by(const Decimal& other, int scale, Rounding mode) const {
  if (other.sign() == 0) {
    return invalid("division by zero");
  }
  CUVEE_TRY(DecimalParts::make(false, "0", scale));
  const int shift = scale + other.scale_ - scale_;
  return DecimalParts::make(
      divide_rounding(DecimalParts::unscaled(*this, std::max(shift, 0)),
                      DecimalParts::unscaled(other, std::max(-shift, 0)), mode),
      scale);
}

Result<Decimal> Decimal::rescaled(int scale, Rounding mode) const {
  return divided_by(Decimal(1), scale, mode);
}

std::strong_ordering Decimal::operator<=>(const Decimal& other) const {
  if (sign() != other.sign() || sign() == 0) {
    return sign() <=> other.sign();
  }
  const auto magnitude = [](const Decimal& decimal) {
    const std::string_view digits = decimal.digits_;
    return std::pair(static_cast<int>(digits.size()) - decimal.scale_,
                     digits.substr(0, digits.find_last_not_of('0') + 1));
  };
  return negative_ ? magnitude(other) <=> magnitude(*this) : magnitude(*this) <=> magnitude(other);
}

}  // namespace cuvee
