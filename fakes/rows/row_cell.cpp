#include "fakes/rows/row_cell.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "broker/base/containers.h"
#include "broker/base/json_slices.h"
#include "broker/base/text.h"
#include "broker/base/utf8.h"

namespace cuvee {

namespace {

constexpr int pinot_string_length_max = 512;

template <class Number>
bool read_all_as(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

}  // namespace

ColumnReader::ColumnReader(const Field& field, const RowOptions& options)
    : field_(field), element_(element_type(field.type)), options_(options) {
  if (field.name == options.time_column) {
    if (auto format = DateTimeFormat::parse(field.format); format && format->is_pattern()) {
      pattern_ = *std::move(format);
    }
  }
}

void ColumnReader::learn(std::string_view text) {
  if (!is_array(field_.type)) {
    conventions_.learn(pattern_ ? Type::timestamp : field_.type, text);
  } else if (element_ != Type::string && !text.starts_with('[')) {
    conventions_.comma_in_lists |=
        text.find(options_.element_delimiter) != std::string_view::npos &&
        text.find(',') != std::string_view::npos;
    for (const std::string& part : split(text, options_.element_delimiter)) {
      conventions_.learn(element_, trim(part));
    }
  }
}

void ColumnReader::learn_json(std::string_view json) {
  if (json.starts_with('"') && (pattern_ || element_ == Type::timestamp || is_numeric(element_))) {
    learn(json_string_text(json));
  }
}

Result<Value> ColumnReader::read_text(std::string_view text) const {
  return judge(from_text(text));
}

Status ColumnReader::append_text(std::string_view text, Column& column) const {
  if (text.empty()) {
    column.append_null();
  } else if (pattern_ || !append_plain(text, column)) {
    CUVEE_ASSIGN(const Value value, read_text(text));
    column.append(value);
  }
  return {};
}

/// The fast path for strings and for numbers as programs write them. They are nearly all cells, and
/// need no Value.
bool ColumnReader::append_plain(std::string_view text, Column& column) const {
  if (field_.type == Type::string) {
    column.append_text(as_stored(text));
  } else if (std::int32_t small = 0; field_.type == Type::int32 && read_all_as(text, small)) {
    column.append_integer(small);
  } else if (std::int64_t large = 0; field_.type == Type::int64 && read_all_as(text, large)) {
    column.append_integer(large);
  } else if (double real = 0; field_.type == Type::float64 && !conventions_.decimal_comma &&
                              read_all_as(text, real) && std::isnormal(real)) {
    column.append_real(real);
  } else {
    return false;
  }
  return true;
}

std::string_view ColumnReader::as_stored(std::string_view string) const {
  const std::size_t length_max = field_.max_length.value_or(pinot_string_length_max);
  string = string.substr(0, string.find('\0'));
  return string.size() <= length_max ? string : utf8_prefix(string, length_max);
}

Status ColumnReader::append_json(std::string_view json, Column& column) const {
  const bool is_string = json.starts_with('"');
  const bool is_as_in_csv = !pattern_ && is_string == (field_.type == Type::string) &&
                            json.find('\\') == std::string_view::npos;
  if (json.empty()) {
    column.append_null();
  } else if (!is_as_in_csv || !append_plain(is_string ? json_inside(json) : json, column)) {
    CUVEE_ASSIGN(const Value value, judge(from_json(json)));
    column.append(value);
  }
  return {};
}

Result<Value> ColumnReader::from_text(std::string_view text) const {
  if (!is_array(field_.type)) {
    return scalar(text);
  }
  if (text.starts_with('[') && check_json(text)) {
    return from_json(trim(text));
  }
  if (is_numeric(element_) && text.find(options_.element_delimiter) == std::string_view::npos &&
      trim(text).find_first_of(conventions_.comma_in_lists ? " " : " ,") !=
          std::string_view::npos) {
    return invalid(fmt::format(
        "'{}' is ambiguous: it could be one number or a list; put '{}' between a list's elements",
        utf8_prefix(text, 60), options_.element_delimiter));
  }
  std::vector<Value> elements;
  for (const std::string& part : split(text, options_.element_delimiter)) {
    CUVEE_ASSIGN(elements.emplace_back(),
                 scalar(options_.as_pinot_ingests ? std::string_view(part) : trim(part)));
  }
  return gather(std::move(elements));
}

Result<Value> ColumnReader::from_json(std::string_view json) const {
  if (json.starts_with('"') && !options_.as_pinot_ingests) {
    return from_text(json_string_text(json));
  }
  std::vector<Value> elements;
  if (json.starts_with('[') && element_ != Type::json) {
    for (std::string_view rest = json_inside(json); !trim(rest).empty();) {
      CUVEE_ASSIGN(elements.emplace_back(), json_scalar(take_json_value(rest)));
    }
  } else {
    CUVEE_ASSIGN(elements.emplace_back(), json_scalar(json));
  }
  return gather(std::move(elements));
}

Result<Value> ColumnReader::json_scalar(std::string_view json) const {
  if (json == "null") {
    return Value::null(element_);
  }
  if (json.starts_with('"')) {
    return scalar(json_string_text(json));
  }
  if (element_ == Type::json) {
    return document(json, JsonFractions::doubles);
  }
  if (json.starts_with('{') || json.starts_with('[')) {
    return scalar(minify_json(json));
  }
  // JSON's own numbers leave no doubt about their point.
  return pattern_ ? scalar(json) : read_spelled_value(element_, json, {.decimal_point = true});
}

Result<Value> ColumnReader::scalar(std::string_view text) const {
  if (element_ == Type::string) {
    text = as_stored(text);
  }
  if (means_null(trim(text))) {
    return Value::null(element_);
  }
  if (pattern_ && !pattern_->to_milliseconds(text)) {
    return respelled_time(text);
  }
  CUVEE_ASSIGN(Value value, read_spelled_value(element_, text, conventions_));
  return element_ == Type::json ? document(value.as_text(), JsonFractions::decimals)
                                : std::move(value);
}

Value ColumnReader::document(std::string_view json, JsonFractions fractions) const {
  return Value::text(Type::json,
                     options_.keeps_json_text ? minify_json(json) : rewrite_json(json, fractions));
}

/// A spreadsheet saves 2024-01-31 in the spelling of its country.
Result<Value> ColumnReader::respelled_time(std::string_view text) const {
  if (Result<Value> number = read_spelled_value(Type::int64, text, conventions_)) {
    // A bare number would otherwise be read as milliseconds.
    const auto time = pattern_->to_milliseconds(to_string(*number));
    return time ? parse_value(element_, to_string(*number)) : time.error();
  }
  CUVEE_ASSIGN(const Value time, read_spelled_value(Type::timestamp, text, conventions_));
  const std::string respelled = pattern_->from_milliseconds(time.as_integer());
  const Result<std::int64_t> kept = pattern_->to_milliseconds(respelled);
  // The conversion must neither lose a time of day nor guess a zone.
  if (!kept || *kept != time.as_integer() || pattern_->zone() != absl::UTCTimeZone()) {
    return pattern_->to_milliseconds(text).error();
  }
  return parse_value(element_, respelled);
}

bool ColumnReader::means_null(std::string_view text) const {
  if (element_ == Type::string || options_.as_pinot_ingests) {
    return false;
  }
  return (text.empty() && element_ != Type::bytes) || text == "\\N" || text == "NA" ||
         equals_ignoring_case(text, "N/A") ||
         (element_ != Type::json && equals_ignoring_case(text, "null"));
}

Result<Value> ColumnReader::gather(std::vector<Value> elements) const {
  std::erase_if(elements, [](const Value& element) { return element.is_null(); });
  if (elements.empty()) {
    return Value::null(field_.type);
  }
  if (is_array(field_.type)) {
    return Value::array(field_.type, std::move(elements));
  }
  if (elements.size() > 1) {
    return invalid(fmt::format("it takes one value, not a list of {}", elements.size()));
  }
  return std::move(elements.front());
}

Result<Value> ColumnReader::judge(Result<Value> value) const {
  if (value) {
    return value;
  }
  if (options_.bad_cells_are_null) {
    return Value::null(field_.type);
  }
  return invalid(fmt::format("column '{}' ({}): {}", field_.name, to_string(field_.type),
                             value.error().message));
}

std::vector<ColumnReader> column_readers(const Schema& schema, const RowOptions& options) {
  return transformed(schema.fields,
                     [&](const Field& field) { return ColumnReader(field, options); });
}

std::string folded_name(std::string_view name) {
  std::string folded = to_lower(name);
  if (!std::ranges::all_of(folded, absl::ascii_isascii)) {
    absl::StrReplaceAll({{"\u00A0", ""}, {"\u202F", ""}, {"\u200B", ""}}, &folded);
  }
  std::erase_if(folded, [](char letter) {
    return letter == '_' || letter == '-' || absl::ascii_isspace(letter);
  });
  return folded;
}

std::size_t line_number_after(std::string_view text) {
  std::size_t line = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    line += text[at] == '\r' || (text[at] == '\n' && (at == 0 || text[at - 1] != '\r')) ? 1 : 0;
  }
  return line;
}

std::optional<std::size_t> match_field(const Schema& schema, std::string_view name,
                                       const RowOptions& options) {
  if (const Field* exact = schema.find(name)) {
    return exact - schema.fields.data();
  }
  const std::string folded = folded_name(name);
  const auto fits = [&](const Field& field) {
    return folded_name(field.name) == folded &&
           std::ranges::count(options.exact_columns, field.name) == 0;
  };
  if (folded.empty() || std::ranges::count_if(schema.fields, fits) != 1) {
    return std::nullopt;
  }
  return std::ranges::find_if(schema.fields, fits) - schema.fields.begin();
}

std::string list_field_names(const Schema& schema) {
  return fmt::to_string(fmt::join(transformed(schema.fields, &Field::name), ", "));
}

}  // namespace cuvee
