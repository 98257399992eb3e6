#include "broker/compute/java_text.h"

#include <unicode/ustring.h>

#include <bit>

namespace cuvee {

std::u16string to_utf16(std::string_view text) {
  std::u16string units(text.size(), 0);
  const auto capacity = static_cast<std::int32_t>(text.size());
  std::int32_t size = 0;
  UErrorCode error = U_ZERO_ERROR;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it.
  u_strFromUTF8WithSub(units.data(), capacity, &size, text.data(), capacity, 0xfffd, nullptr,
                       &error);
  units.resize(static_cast<std::size_t>(size));
  return units;
}

std::string from_utf16(std::u16string_view units) {
  std::string text(3 * units.size(), 0);
  std::int32_t size = 0;
  UErrorCode error = U_ZERO_ERROR;
  u_strToUTF8WithSub(text.data(), static_cast<std::int32_t>(text.size()), &size, units.data(),
                     static_cast<std::int32_t>(units.size()), '?', nullptr, &error);
  text.resize(static_cast<std::size_t>(size));
  return text;
}

std::uint32_t java_hash_code(const Value& value) {
  const Type type = value.type();
  if (storage_of(type) == Storage::text) {
    std::uint32_t hash = 0;
    for (const char16_t unit : to_utf16(value.as_text())) {
      hash = 31 * hash + unit;
    }
    return hash;
  }
  if (type == Type::float32) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(value.as_real()));
  }
  const auto bits = type == Type::float64 ? std::bit_cast<std::uint64_t>(value.as_real())
                                          : static_cast<std::uint64_t>(value.as_integer());
  return static_cast<std::uint32_t>(type == Type::int32 ? bits : bits ^ (bits >> 32));
}

}  // namespace cuvee
