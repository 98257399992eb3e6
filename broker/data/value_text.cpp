#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/time/time.h>
#include <fmt/compile.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "broker/base/containers.h"
#include "broker/base/text.h"
#include "broker/data/value.h"

namespace cuvee {

namespace {

bool is_written_plainly(double size) { return size == 0 || (size >= 1e-3 && size < 1e7); }

template <class Real>
char* write_as_java(char* room, Real value) {
  const auto write = [room](std::string_view text) { return std::ranges::copy(text, room).out; };
  if (!std::isfinite(value)) {
    return write(std::isnan(value) ? "NaN" : (value < 0 ? "-Infinity" : "Infinity"));
  }
  if (is_written_plainly(std::abs(value))) {
    char* end = fmt::format_to(room, FMT_COMPILE("{}"), value);
    return value == std::trunc(value) ? std::copy_n(".0", 2, end) : end;
  }
  char buffer[real_text_max];
  const auto spell = [&](auto... how) {
    return std::string_view(buffer, std::to_chars(buffer, std::end(buffer), value, how...).ptr);
  };
  std::string_view text = spell(std::chars_format::scientific);
  if (text.find('.') == std::string_view::npos) {
    text = spell(std::chars_format::scientific, 1);  // Java always gives two digits: 4.9E-324.
  }
  const std::size_t mark = text.find('e');
  return fmt::format_to(room, "{}E{}{}", text.substr(0, mark), text[mark + 1] == '-' ? "-" : "",
                        text.substr(text.find_first_not_of('0', mark + 2)));
}

template <class Integer>
std::optional<Integer> parse_java_integer(std::string_view text) {
  Integer number = 0;
  if (trim(text).size() != text.size() || !absl::SimpleAtoi(to_absl(text), &number)) {
    return std::nullopt;
  }
  return number;
}

std::optional<Value> parse_scalar_text(Type type, std::string_view text) {
  const auto make = [](const auto& parsed, auto factory) {
    return parsed ? std::optional<Value>(factory(*parsed)) : std::nullopt;
  };
  switch (type) {
    case Type::int32:
      return make(parse_java_integer<std::int32_t>(text), Value::int32);
    case Type::int64:
      return make(parse_java_integer<std::int64_t>(text), Value::int64);
    case Type::float32: {
      float number = 0;
      return absl::SimpleAtof(to_absl(text), &number) ? std::optional(Value::float32(number))
                                                      : std::nullopt;
    }
    case Type::float64: {
      double number = 0;
      return absl::SimpleAtod(to_absl(text), &number) ? std::optional(Value::float64(number))
                                                      : std::nullopt;
    }
    case Type::decimal:
      return make(Decimal::parse(text), Value::decimal);
    case Type::boolean:
      return Value::boolean(text == "1" || equals_ignoring_case(text, "true"));
    case Type::timestamp:
      return make(parse_timestamp(text), Value::timestamp);
    case Type::string:
    case Type::json:
      return Value::text(type, std::string(text));
    case Type::bytes:
      if (text.size() % 2 != 0 || !std::ranges::all_of(text, absl::ascii_isxdigit)) {
        return std::nullopt;
      }
      return Value::bytes(absl::HexStringToBytes(to_absl(text)));
    default:
      return std::nullopt;
  }
}

}  // namespace

Result<Value> parse_value(Type type, std::string_view text) {
  if (std::optional<Value> value = parse_scalar_text(type, text)) {
    return std::move(*value);
  }
  return invalid(fmt::format("Cannot convert value: '{}' to type: {}", text, to_string(type)));
}

std::string to_string(const Value& value) {
  if (value.is_null()) {
    return "null";
  }
  switch (value.type()) {
    case Type::int32:
    case Type::int64:
    case Type::unknown:
      return std::to_string(value.as_integer());
    case Type::float32:
      return format_float(static_cast<float>(value.as_real()));
    case Type::float64:
      return format_double(value.as_real());
    case Type::decimal:
      return value.as_decimal().to_plain_string();
    case Type::boolean:
      return value.as_integer() != 0 ? "true" : "false";
    case Type::timestamp:
      return format_timestamp(value.as_integer());
    case Type::string:
    case Type::json:
      return value.as_text();
    case Type::bytes:
    case Type::object:
      return to_hex(value.as_text());
    default:
      const auto text_of = [](const Value& element) { return to_string(element); };
      return fmt::format("[{}]", fmt::join(transformed(value.elements(), text_of), ", "));
  }
}

char* write_double(char* room, double value) {
  // Most data has few decimals. If up to 15 digits give the double back, they are its shortest
  // spelling, and no search is needed.
  constexpr std::uint32_t million = 1'000'000;
  const double size = std::abs(value);
  const std::int64_t millionths = is_written_plainly(size) ? std::llrint(size * million) : -1;
  if (static_cast<double>(millionths) / million != size) {
    return write_as_java(room, value);
  }
  char* const end = room + real_text_max;
  *room = '-';
  char* point = std::to_chars(room + (std::signbit(value) ? 1 : 0), end,
                              static_cast<std::uint32_t>(millionths / million))
                    .ptr;
  *point = '.';
  const auto fraction = static_cast<std::uint32_t>(millionths % million);
  char* digit = point + 1;
  char* last = point + 2;
  // The iterations are independent of each other, and no branch depends on the digits.
#pragma unroll
  for (const std::uint32_t unit : {100'000, 10'000, 1'000, 100, 10, 1}) {
    *digit++ = static_cast<char>('0' + fraction / unit % 10);
    last = digit[-1] != '0' ? digit : last;
  }
  return last;
}

std::string format_double(double value) {
  char room[real_text_max];
  return {room, write_double(room, value)};
}

std::string format_float(float value) {
  char room[real_text_max];
  return {room, write_as_java(room, value)};
}

std::string format_timestamp(std::int64_t milliseconds) {
  const bool borrows = milliseconds % 1000 < 0;
  const auto time = absl::CivilSecond(1970) + (milliseconds / 1000 - (borrows ? 1 : 0));
  std::string text = fmt::format(FMT_COMPILE("{:04}-{:02}-{:02} {:02}:{:02}:{:02}.{:03}"),
                                 time.year(), time.month(), time.day(), time.hour(), time.minute(),
                                 time.second(), milliseconds % 1000 + (borrows ? 1000 : 0));
  for (int dropped = 0; dropped < 2 && text.back() == '0'; ++dropped) {
    text.pop_back();
  }
  return text;
}

Result<std::int64_t> parse_timestamp(std::string_view text) {
  if (const auto milliseconds = parse_java_integer<std::int64_t>(text)) {
    return *milliseconds;
  }
  const std::initializer_list<const char*> spaced = {
      "%Y-%m-%d %H:%M:%E*S", "%Y-%m-%d",       "%Y-%m-%d %H:%M:%E*S %Ez",
      "%Y-%m-%d%Ez",         "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M%Ez"};
  const std::initializer_list<const char*> iso = {"%Y-%m-%d%ET%H:%M:%E*S%Ez",
                                                  "%Y-%m-%d%ET%H:%M:%E*S", "%Y-%m-%d%ET%H:%M",
                                                  "%Y-%m-%d%ET%H:%M%Ez"};
  // Each attempt is costly, so only the formats that can fit are tried.
  const bool is_iso =
      std::ranges::any_of(text, [](char letter) { return letter == 'T' || letter == 't'; });
  // A year of under four digits means another layout, such as 01-02-03.
  const std::size_t year_end = text.find('-', 1);
  if (year_end >= 4 && year_end != std::string_view::npos && absl::ascii_isdigit(text[1])) {
    for (const char* format : is_iso ? iso : spaced) {
      absl::Time time;
      if (absl::ParseTime(format, to_absl(text), &time, nullptr) &&
          time >= absl::FromUnixMillis(INT64_MIN) && time <= absl::FromUnixMillis(INT64_MAX)) {
        return absl::ToUnixMillis(time);
      }
    }
  }
  return invalid(fmt::format("'{}' is not a timestamp", text));
}

std::string to_hex(std::string_view bytes) { return absl::BytesToHexString(to_absl(bytes)); }

}  // namespace cuvee
