#pragma once

#include <string>
#include <string_view>

#include "broker/protocol/json.h"

// JSON taken apart as text. A tree would round long numbers, and sort the keys in a JSON column.

namespace cuvee {

/// Removes the next value from the front of `text`, with the space, commas and colons before it.
/// Empty at the end. It finds where the value ends and checks nothing.
[[nodiscard]] std::string_view take_json_value(std::string_view& text);
/// What a valid array or object holds between its brackets: values, or keys and values in turn.
[[nodiscard]] inline std::string_view json_inside(std::string_view json) {
  return json.substr(1, json.size() - 2);
}
/// The text of a valid string.
[[nodiscard]] std::string json_string_text(std::string_view json);
/// Valid JSON, without the space between its tokens.
[[nodiscard]] std::string minify_json(std::string_view json);

}  // namespace cuvee
