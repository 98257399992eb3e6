#include "broker/standalone/properties_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "broker/base/error_prefix.h"
#include "broker/base/json.h"
#include "broker/base/text.h"
#include "broker/base/utf8.h"

namespace cuvee {
namespace {

constexpr std::size_t unicode_escape_size = 6;

/// Takes all the \uXXXX that begin `text`: two may make one character, exactly as in JSON.
Result<std::string> take_unicode_escapes(std::string_view& text) {
  std::string escapes;
  while (text.starts_with("\\u")) {
    escapes += text.substr(0, unicode_escape_size);
    text.remove_prefix(std::min(text.size(), unicode_escape_size));
  }
  const Result<Json> decoded = parse_json('"' + escapes + '"');
  if (!decoded) {
    return invalid("\\u must be followed by four hex digits that make a character");
  }
  return decoded->get<std::string>();
}

Result<std::string> unescape_property(std::string_view text) {
  constexpr std::string_view written = "tnrf\\:#=!'\"";
  constexpr std::string_view meant = "\t\n\r\f\\:#=!'\"";
  std::string plain;
  while (!text.empty()) {
    const bool is_escape = text.size() > 1 && text[0] == '\\';
    if (text.starts_with("\\u")) {
      CUVEE_ASSIGN(const std::string characters, take_unicode_escapes(text));
      plain += characters;
    } else if (is_escape && written.find(text[1]) != std::string_view::npos) {
      plain += meant[written.find(text[1])];
      text.remove_prefix(2);
    } else {
      plain += text[0];
      text.remove_prefix(1);
    }
  }
  return plain;
}

Result<PropertyLine> split_property(std::string_view text, int line) {
  const auto is_separator = [](char letter) { return letter == '=' || letter == ':'; };
  std::size_t end = 0;
  while (end < text.size() && !is_separator(text[end]) && !absl::ascii_isspace(text[end])) {
    end = std::min(text.size(), end + (text[end] == '\\' ? 2 : 1));
  }
  std::string_view rest = trim(text.substr(end));
  if (!rest.empty() && is_separator(rest.front())) {
    rest = trim(rest.substr(1));
  }
  if (utf8_prefix(text).size() < text.size()) {
    return invalid(std::string(not_utf8_message));
  }
  // A key with a no-break space would be ignored silently. Read as Latin-1, UTF-8's no-break space
  // has a letter before it.
  if (text.substr(0, end).find("\u00A0") != std::string_view::npos || rest.starts_with("\u00A0") ||
      rest.starts_with("\u00C2\u00A0")) {
    return invalid("a no-break space stands at the key; write a plain space");
  }
  CUVEE_ASSIGN(const std::string key, unescape_property(text.substr(0, end)));
  CUVEE_ASSIGN(std::string value, unescape_property(rest));
  return PropertyLine{absl::StrReplaceAll(key, {{"\\ ", " "}}), std::move(value), line};
}

bool is_continued(std::string_view line) {
  const std::size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
  return backslashes % 2 == 1;
}

}  // namespace

Result<std::vector<PropertyLine>> parse_properties(std::string_view bytes,
                                                   PropertiesEncoding encoding) {
  std::string converted;
  std::string_view text = without_byte_order_mark(bytes, converted);
  if (encoding == PropertiesEncoding::latin1 && text == bytes) {
    converted = to_utf8(bytes, "ISO-8859-1");
    text = converted;
  }
  if (text.find('\0') != std::string_view::npos) {
    return invalid(fmt::format("1: {}", not_utf8_message));
  }
  const std::string unix_text = absl::StrReplaceAll(to_absl(text), {{"\r\n", "\n"}, {"\r", "\n"}});
  std::vector<PropertyLine> properties;
  std::string joined;
  int number = 0;
  for (const absl::string_view untrimmed : absl::StrSplit(unix_text, '\n')) {
    ++number;
    const std::string_view line = trim(from_absl(untrimmed));
    if (line.empty() || line.front() == '#' || line.front() == '!') {
      continue;
    }
    joined += line;
    if (is_continued(line)) {
      joined.pop_back();
      continue;
    }
    CUVEE_ASSIGN(properties.emplace_back(),
                 prefixed(split_property(joined, number), "{}: ", number));
    joined.clear();
  }
  if (!joined.empty()) {
    return invalid(fmt::format("{}: the file ends in the middle of a continued line", number));
  }
  return properties;
}

std::string rejoin_property_list(std::string_view value) {
  if (value.find(',') == std::string_view::npos) {
    return std::string(value);
  }
  std::string joined;
  std::string item;
  for (; !value.empty(); value.remove_prefix(1)) {
    if (value.starts_with("\\,") || value.starts_with("\\\\")) {
      value.remove_prefix(1);
      item += value.front();
    } else if (value.front() == ',') {
      joined.append(trim(item)).append(",");
      item.clear();
    } else {
      item += value.front();
    }
  }
  return joined.append(trim(item));
}

}  // namespace cuvee
