#pragma once

#include <string>
#include <string_view>

#include "broker/base/json.h"

// Splits JSON into views of its source text. Data files and JSON columns need each value as it was
// written, and errors need its line. nlohmann's parser gives no positions, and its tree rounds long
// numbers and sorts keys. The syntax is still the library's to judge: see check_json().

namespace cuvee {

/// Removes the next value from the front of `text`, with the space, commas and colons before it,
/// and returns the value. The result is empty at the end of the text. The value's syntax is not
/// checked.
[[nodiscard]] std::string_view take_json_value(std::string_view& text);
/// What a valid array or object holds between its brackets: values, or keys and values in turn.
[[nodiscard]] inline std::string_view json_inside(std::string_view json) {
  return json.substr(1, json.size() - 2);
}
/// The unescaped content of a valid JSON string.
[[nodiscard]] std::string json_string_text(std::string_view json);
/// Removes the space between the tokens of valid JSON.
[[nodiscard]] std::string minify_json(std::string_view json);

}  // namespace cuvee
