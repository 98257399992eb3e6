#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "broker/helix/instance.h"

namespace cuvee {

/// A release of Pinot, without its patch number: patch releases add nothing that a request could
/// use.
struct PinotVersion {
  int major = 0;
  int minor = 0;
  /// A snapshot sorts before its release, since it may lack any of what that release brings.
  bool is_release = true;

  /// Reads "1.4", "1.4.0", "1.5.0-SNAPSHOT", and a release with a vendor's suffix.
  [[nodiscard]] static std::optional<PinotVersion> parse(std::string_view text);

  auto operator<=>(const PinotVersion&) const = default;
};

inline constexpr PinotVersion pinot_1_3{1, 3};
inline constexpr PinotVersion pinot_1_4{1, 4};
/// The release whose SQL the broker speaks.
inline constexpr PinotVersion pinot_1_5{1, 5};

/// The simple field in which an instance names its release. Pinot writes it from 1.4 on.
inline constexpr const char* pinot_version_key = "pinotVersion";

/// Writes a version such as "1.4" or "1.5-SNAPSHOT".
[[nodiscard]] std::string to_string(PinotVersion version);

/// The instance's release. An instance that names none counts as 1.3, although it may be older. A
/// name that cannot be read, such as UNKNOWN, counts as 1.4.
[[nodiscard]] PinotVersion version_of(const InstanceConfig& instance);

}  // namespace cuvee
