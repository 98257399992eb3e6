#include "broker/protocol/time_zone.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <string>

namespace cuvee {

Result<absl::TimeZone> find_time_zone(std::string_view name) {
  absl::TimeZone zone = absl::UTCTimeZone();
  if (name.empty() || name == "UTC" || name == "Z") {
    return zone;
  }
  const std::string text(name);
  if (absl::Time midnight; (name[0] == '+' || name[0] == '-') &&
                           absl::ParseTime("%Y %Ez", "1970 " + text, &midnight, nullptr)) {
    return absl::FixedTimeZone(static_cast<int>(-absl::ToUnixSeconds(midnight)));
  }
  // The library takes a path, or "localtime", as well as a zone's name.
  if (!absl::ascii_isupper(static_cast<unsigned char>(name[0])) ||
      name.find_first_of(".:") != std::string_view::npos || !absl::LoadTimeZone(text, &zone)) {
    return invalid(fmt::format("unknown time zone '{}'", name));
  }
  return zone;
}

}  // namespace cuvee
