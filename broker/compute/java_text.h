#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "broker/data/value.h"

// Pinot measures, cuts and hashes strings in UTF-16's units, as Java does.

namespace cuvee {

/// A byte that is not UTF-8 becomes U+FFFD.
[[nodiscard]] std::u16string to_utf16(std::string_view text);
/// Half of a surrogate pair becomes a question mark.
[[nodiscard]] std::string from_utf16(std::u16string_view units);
/// Java's hashCode of a number or a string, which must not be null.
[[nodiscard]] std::uint32_t java_hash_code(const Value& value);

}  // namespace cuvee
