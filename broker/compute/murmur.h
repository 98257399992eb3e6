#pragma once

#include <cstdint>
#include <string_view>

namespace cuvee {

/// Pinot's HyperLogLog takes the last one to three bytes in reverse, and with their signs.
enum class MurmurTail : std::uint8_t { standard, reversed };

/// MurmurHash2. `hash` is its first state: usually a seed XOR the length.
[[nodiscard]] std::uint32_t murmur_hash(std::string_view bytes, std::uint32_t hash,
                                        MurmurTail tail);

}  // namespace cuvee
