#pragma once

#include <absl/strings/string_view.h>

#include <string>
#include <string_view>
#include <vector>

namespace cuvee {

// Debian's Abseil has a string_view of its own. These functions convert to it and from it.

[[nodiscard]] inline absl::string_view to_absl(std::string_view text) {
  return {text.data(), text.size()};
}
[[nodiscard]] inline std::string_view from_absl(absl::string_view text) {
  return {text.data(), text.size()};
}

/// The functions on case and trim() know only ASCII.
[[nodiscard]] std::string to_lower(std::string_view text);
[[nodiscard]] std::string to_upper(std::string_view text);
[[nodiscard]] bool equals_ignoring_case(std::string_view left, std::string_view right);
[[nodiscard]] std::string_view trim(std::string_view text);
/// Splits the text at each separator, and leaves out empty parts.
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);

}  // namespace cuvee
