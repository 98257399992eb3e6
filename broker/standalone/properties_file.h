#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "broker/base/result.h"

namespace cuvee {

struct PropertyLine {
  std::string key;
  std::string value;  ///< Escapes are resolved, but variables are not yet replaced.
  int line = 0;
};

/// Pinot reads the file of -configFileName as ISO 8859-1, and those of `config.paths` as UTF-8.
enum class PropertiesEncoding { latin1, utf8 };

/// Reads the dialect of Apache Commons Configuration, which Pinot uses. It is Java's, except that
/// an unknown escape keeps its backslash and a comment may stand inside a continued value.
/// A byte order mark, which Pinot takes for part of the first key, overrules `encoding`.
///
/// An error begins with the line's number and never quotes it, since it may hold a password.
[[nodiscard]] Result<std::vector<PropertyLine>> parse_properties(std::string_view bytes,
                                                                 PropertiesEncoding encoding);

/// Splits a value at its commas and joins it again, as Pinot does. The items lose the spaces around
/// them, and `\,` and `\\` lose their first backslash.
[[nodiscard]] std::string rejoin_property_list(std::string_view value);

}  // namespace cuvee
