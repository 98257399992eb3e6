#include "broker/base/json_slices.h"

#include <algorithm>

namespace cuvee {

namespace {

/// The position just past the string that opens at `at`.
std::size_t json_string_end(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at) {
    at += text[at] == '\\' ? 1 : 0;
  }
  return std::min(at + 1, text.size());
}

bool is_json_space(char letter) {
  return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
}

bool is_json_gap(char letter) { return is_json_space(letter) || letter == ',' || letter == ':'; }

}  // namespace

std::string_view take_json_value(std::string_view& text) {
  text.remove_prefix(std::ranges::find_if_not(text, is_json_gap) - text.begin());
  std::size_t end = 0;
  for (std::ptrdiff_t depth = 0; end < text.size() && (depth > 0 || !is_json_gap(text[end]));) {
    const char letter = text[end];
    end = letter == '"' ? json_string_end(text, end) : end + 1;
    depth += letter == '{' || letter == '[' ? 1 : 0;
    if ((letter == '}' || letter == ']') && --depth <= 0) {
      break;
    }
  }
  const std::string_view value = text.substr(0, end);
  text.remove_prefix(end);
  return value;
}

std::string json_string_text(std::string_view json) {
  return json.find('\\') == std::string_view::npos ? std::string(json_inside(json))
                                                   : parse_json(json)->get<std::string>();
}

std::string minify_json(std::string_view json) {
  std::string small;
  for (std::size_t at = 0; at < json.size();) {
    const std::size_t end = json[at] == '"' ? json_string_end(json, at) : at + 1;
    if (!is_json_space(json[at])) {
      small += json.substr(at, end - at);
    }
    at = end;
  }
  return small;
}

}  // namespace cuvee
