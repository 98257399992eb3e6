#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "broker/base/json_slices.h"
#include "broker/base/text.h"
#include "broker/base/utf8.h"
#include "fakes/rows/row_cell.h"

namespace cuvee {

namespace {

Error misfit(std::string_view text, std::string_view cause) {
  const std::string_view start = utf8_prefix(text, 60);
  return invalid(fmt::format("'{}{}' {}", start, start.size() < text.size() ? "..." : "", cause));
}

/// Converts a number that has `point` before its fraction, and perhaps marks between thousands, to
/// the spelling that programs read. Returns nothing if it is not written that way.
std::optional<std::string> plain_number(std::string_view text, char point) {
  const char other = point == '.' ? ',' : '.';
  const std::size_t whole_end = std::min({text.find(point), text.find_first_of("eE"), text.size()});
  std::string plain;
  std::size_t digits = 0;
  bool is_grouped = false;
  for (const char letter : text.substr(0, whole_end)) {
    if (letter != other && letter != ' ' && letter != '\'' && letter != '_') {
      plain += letter;
      digits += absl::ascii_isdigit(letter) ? 1 : 0;
    } else if (is_grouped ? digits == 3
                          : digits >= 1 && digits <= 3 && plain[plain.size() - digits] != '0') {
      is_grouped = true;
      digits = 0;
    } else {
      return std::nullopt;
    }
  }
  plain += text.substr(whole_end);
  std::ranges::replace(plain, point, '.');
  if ((is_grouped && digits != 3) || text.find(other, whole_end) != std::string_view::npos ||
      !Decimal::parse(plain)) {
    return std::nullopt;
  }
  return plain;
}

/// Replaces the typographic minus and the two no-break spaces by their ASCII forms.
std::string with_ascii_signs(std::string_view text) {
  return absl::StrReplaceAll(to_absl(text), {{"\u2212", "-"}, {"\u00A0", " "}, {"\u202F", " "}});
}

Result<std::string> settle_number(Type type, std::string_view text,
                                  const ColumnConventions& conventions) {
  const std::string ascii = with_ascii_signs(text);
  const std::optional<std::string> by_point = plain_number(ascii, '.');
  const std::optional<std::string> by_comma = plain_number(ascii, ',');
  if (!by_point && !by_comma) {
    return misfit(text, "is not a number");
  }
  if (!by_point || !by_comma || by_point == by_comma) {
    return by_point ? *by_point : *by_comma;
  }
  if (conventions.decimal_point != conventions.decimal_comma) {
    return conventions.decimal_point ? *by_point : *by_comma;
  }
  // Nothing in the column settles which mark is the point. 1.234 is then read as programs mean it,
  // and 1,234 as a thousand and more where no fraction would fit. But 1.000 could be either of two
  // integers.
  const bool has_comma = ascii.find(',') != std::string::npos;
  if (!conventions.decimal_comma && has_comma == (storage_of(type) == Storage::integer)) {
    return *by_point;
  }
  return misfit(text, fmt::format("is ambiguous: it could be {} or {}", *by_point, *by_comma));
}

Result<Value> read_spelled_number(Type type, std::string_view text,
                                  const ColumnConventions& conventions) {
  const bool is_real = storage_of(type) == Storage::real;
  const bool has_digit = std::ranges::any_of(text, absl::ascii_isdigit);
  // Most cells are plain, and take this fast path.
  Result<Value> value = invalid("");
  if (text.find_first_of(conventions.decimal_comma ? ".xX" : "xX") == std::string_view::npos) {
    value = parse_value(type, text);
  }
  if (!value) {
    CUVEE_ASSIGN(std::string plain, settle_number(type, text, conventions));
    if (storage_of(type) == Storage::integer) {
      plain = Decimal::parse(plain)->stripped().to_plain_string();
    }
    value = parse_value(type, plain);
    if (!value && plain.find('.') != std::string::npos) {
      return misfit(text, "is not a whole number");
    }
  }
  if (!value || (is_real && has_digit && std::isinf(value->as_real()))) {
    return misfit(text, fmt::format("is out of the range of {}", to_string(type)));
  }
  if (is_real) {
    return std::isnan(value->as_real()) ? Value::null(type)
                                        : Value::real(type, value->as_real() + 0.0);
  }
  return type == Type::decimal ? Value::decimal(value->as_decimal().stripped()) : *value;
}

Result<Value> read_spelled_boolean(std::string_view text) {
  constexpr std::string_view words[] = {"false", "true", "f",  "t", "no", "yes", "n",
                                        "y",     "off",  "on", "0", "1",  "0.0", "1.0"};
  const auto* found = std::ranges::find(words, to_lower(text));
  if (found == std::end(words)) {
    return misfit(text, "is neither true nor false");
  }
  return Value::boolean((found - words) % 2 == 1);
}

/// A date such as 31/01/2024 or 1-31-2024 10:00: two small numbers, and the text from the year on.
struct YearLastDate {
  int first = 0;
  int second = 0;
  char mark = 0;
  std::string_view rest;
};

std::optional<YearLastDate> split_year_last(std::string_view text) {
  YearLastDate date;
  for (int* part : {&date.first, &date.second}) {
    const auto size = static_cast<std::size_t>(
        std::from_chars(text.begin(), text.end(), *part).ptr - text.begin());
    if (size == 0 || size > 2 || text.find_first_of("/.-", size) != size) {
      return std::nullopt;
    }
    date.mark = text[size];
    text.remove_prefix(size + 1);
  }
  date.rest = text;
  return date;
}

/// Rewrites the date in ISO order, and leaves its time of day as written.
Result<std::string> settle_date(std::string_view text, const ColumnConventions& conventions) {
  const std::optional<YearLastDate> date = split_year_last(text);
  if (!date) {
    std::string iso(text);
    if (iso.size() > 4 && (iso[4] == '/' || iso[4] == '.')) {
      const char mark = iso[4];
      std::replace(iso.begin(), iso.begin() + std::min<std::ptrdiff_t>(std::ssize(iso), 8), mark,
                   '-');
    }
    return iso;
  }
  const std::string_view year = date->rest.substr(0, date->rest.find_first_not_of("0123456789"));
  if (year.size() != 4) {
    return misfit(text, "is ambiguous: write the year with four digits");
  }
  // A date with dots has the day first, unless the column shows otherwise.
  const bool is_clear = date->first > 12 || date->second > 12 || date->first == date->second ||
                        (date->mark == '.' && !conventions.month_first_with_dots);
  if (!is_clear && conventions.day_first == conventions.month_first) {
    return misfit(text, "is ambiguous: the day or the month could be first; write 2024-01-31");
  }
  const bool day_first = is_clear ? date->second <= 12 : conventions.day_first;
  return fmt::format("{}-{}-{}{}", year, day_first ? date->second : date->first,
                     day_first ? date->first : date->second, date->rest.substr(4));
}

Result<Value> read_spelled_timestamp(std::string_view text, const ColumnConventions& conventions) {
  CUVEE_ASSIGN(std::string iso, settle_date(text, conventions));
  if (const Result<std::int64_t> time = parse_timestamp(iso)) {
    return Value::timestamp(*time);
  }
  iso = with_ascii_signs(iso);
  // A comma may stand before a fraction of a second, as well as before the time of day.
  for (std::size_t at = iso.find(','); at != std::string::npos; at = iso.find(',', at)) {
    iso[at] = at >= 3 && iso[at - 3] == ':' ? '.' : ' ';
  }
  // The library takes either length of a month's name for %b.
  for (const char* date :
       {"%E4Y-%m-%d", "%d %b %E4Y", "%d-%b-%E4Y", "%b %d %E4Y", "%a %d %b %E4Y", "%E4Y%m%d"}) {
    for (const char* clock : {"", " %H:%M", " %H:%M:%E*S", "%ET%H:%M:%E*S", " %I:%M %p",
                              " %I:%M:%S %p", "%ET%H%M%E*S"}) {
      for (const char* zone : {"", " %Ez", " UTC", " GMT"}) {
        absl::Time time;
        if ((*clock != '\0' || *zone == '\0') &&
            absl::ParseTime(fmt::format("{}{}{}", date, clock, zone), iso, &time, nullptr) &&
            time != absl::InfiniteFuture() && time != absl::InfinitePast()) {
          return Value::timestamp(absl::ToUnixMillis(time));
        }
      }
    }
  }
  return misfit(text, "is not a date and time");
}

}  // namespace

void ColumnConventions::learn(Type type, std::string_view text) {
  if (type == Type::timestamp) {
    if (const std::optional<YearLastDate> date = split_year_last(text)) {
      day_first |= date->first > 12;
      month_first |= date->second > 12;
      month_first_with_dots |= date->second > 12 && date->mark == '.';
    }
  } else if (is_numeric(type) && std::ranges::any_of(text, [this](char letter) {
               return letter == ',' || (letter == '.' && !decimal_point);
             })) {
    const std::string ascii = with_ascii_signs(text);
    const bool by_point = plain_number(ascii, '.').has_value();
    const bool by_comma = plain_number(ascii, ',').has_value();
    decimal_point |= by_point && !by_comma;
    decimal_comma |= by_comma && !by_point;
  }
}

Result<Value> read_spelled_value(Type type, std::string_view text,
                                 const ColumnConventions& conventions) {
  if (type == Type::string) {
    return Value::string(std::string(text));
  }
  text = trim(text);
  if (is_numeric(type)) {
    return read_spelled_number(type, text, conventions);
  }
  if (type == Type::boolean) {
    return read_spelled_boolean(text);
  }
  if (type == Type::timestamp) {
    return read_spelled_timestamp(text, conventions);
  }
  if (type == Type::json) {
    if (const Status valid = check_json(text); !valid) {
      return misfit(text, "is not JSON: " + valid.error().message);
    }
    return Value::text(type, minify_json(text));
  }
  const bool has_prefix = text.starts_with("0x") || text.starts_with("\\x");
  Result<Value> bytes = parse_value(type, text.substr(has_prefix ? 2 : 0));
  return bytes ? bytes : misfit(text, "is not bytes in hexadecimal");
}

}  // namespace cuvee
