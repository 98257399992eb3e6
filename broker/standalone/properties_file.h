#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "broker/runtime/result.h"

namespace cuvee {

struct PropertyLine {
  std::string key;
  std::string value;  ///< Unescaped. Its variables are not yet replaced.
  int line = 0;
};

/// Reads the dialect of Apache Commons Configuration, which Pinot uses. It is Java's, except that
/// an unknown escape keeps its backslash and a comment may stand inside a continued value.
/// Unlike Pinot, it takes the text as UTF-8 and skips a byte order mark.
///
/// An error begins with the line's number and never quotes it, since it may hold a password.
[[nodiscard]] Result<std::vector<PropertyLine>> parse_properties(std::string_view text);

}  // namespace cuvee
