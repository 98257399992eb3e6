#pragma once

#include <string>
#include <string_view>

namespace cuvee {

struct CodePoint {
  char32_t value = 0;
  /// Its bytes. Zero if they are not UTF-8.
  std::size_t size = 0;
};

/// The character with which `text` begins. It must not be empty.
[[nodiscard]] CodePoint first_code_point(std::string_view text);
void append_code_point(std::string& text, char32_t value);
/// The bytes up to the first that is not UTF-8, or up to where the text would pass `units_max` of
/// UTF-16's units, by which Java measures strings.
[[nodiscard]] std::string_view utf8_prefix(std::string_view text,
                                           std::size_t units_max = std::string_view::npos);

/// From "UTF-16" or "ISO-8859-1". What is malformed there is not UTF-8 either.
[[nodiscard]] std::string to_utf8(std::string_view bytes, const char* encoding);

/// A file's text. If its mark says UTF-16, it is converted into `room`, which `bytes` may view.
[[nodiscard]] std::string_view without_byte_order_mark(std::string_view bytes, std::string& room);

inline constexpr std::string_view not_utf8_message =
    "the text is not UTF-8; save the file in that encoding";

}  // namespace cuvee
