#include "broker/helix/pinot_version.h"

#include <fmt/core.h>

#include <charconv>

namespace cuvee {

std::optional<PinotVersion> PinotVersion::parse(std::string_view text) {
  PinotVersion version;
  const char* end = text.end();
  const auto [dot, major_error] = std::from_chars(text.begin(), end, version.major);
  if (major_error != std::errc() || dot == end || *dot != '.') {
    return std::nullopt;
  }
  const auto [rest, minor_error] = std::from_chars(dot + 1, end, version.minor);
  if (minor_error != std::errc() || version.major < 0 || version.minor < 0) {
    return std::nullopt;
  }
  // The snapshot of a patch comes after the release that it patches.
  const std::string_view suffix(rest, end);
  version.is_release = suffix != "-SNAPSHOT" && suffix != ".0-SNAPSHOT";
  return version;
}

std::string to_string(PinotVersion version) {
  return fmt::format("{}.{}{}", version.major, version.minor,
                     version.is_release ? "" : "-SNAPSHOT");
}

PinotVersion version_of(const InstanceConfig& instance) {
  const std::string_view text = instance.rest.text(pinot_version_key);
  return text.empty() ? pinot_1_3 : PinotVersion::parse(text).value_or(pinot_1_4);
}

}  // namespace cuvee
