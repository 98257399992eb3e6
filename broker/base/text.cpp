#include "broker/base/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

namespace cuvee {

std::string to_lower(std::string_view text) { return absl::AsciiStrToLower(to_absl(text)); }

std::string to_upper(std::string_view text) { return absl::AsciiStrToUpper(to_absl(text)); }

bool equals_ignoring_case(std::string_view left, std::string_view right) {
  return absl::EqualsIgnoreCase(to_absl(left), to_absl(right));
}

std::string_view trim(std::string_view text) {
  return from_absl(absl::StripAsciiWhitespace(to_absl(text)));
}

std::vector<std::string> split(std::string_view text, char separator) {
  return absl::StrSplit(to_absl(text), separator, absl::SkipEmpty());
}

}  // namespace cuvee
