#pragma once

#include <string>
#include <string_view>

namespace cuvee {

struct CodePoint {
  char32_t value = 0;
  /// The character's length in bytes, or zero if the bytes are not UTF-8.
  std::size_t size = 0;
};

/// Decodes the first character of `text`, which must not be empty.
[[nodiscard]] CodePoint first_code_point(std::string_view text);
void append_code_point(std::string& text, char32_t value);
/// The longest prefix that is valid UTF-8 and has at most `units_max` UTF-16 code units, by which
/// Java measures strings.
[[nodiscard]] std::string_view utf8_prefix(std::string_view text,
                                           std::size_t units_max = std::string_view::npos);

/// Converts from "UTF-16" or "ISO-8859-1". Malformed input gives text that is not valid UTF-8.
[[nodiscard]] std::string to_utf8(std::string_view bytes, const char* encoding);

/// Returns a file's text without its byte order mark. If the mark says UTF-16, the text is
/// converted into `room`, which `bytes` may view.
[[nodiscard]] std::string_view without_byte_order_mark(std::string_view bytes, std::string& room);

inline constexpr std::string_view not_utf8_message =
    "the text is not UTF-8; save the file in that encoding";

}  // namespace cuvee
