#include "broker/compute/murmur.h"

#include "broker/base/big_endian.h"

namespace cuvee {

std::uint32_t murmur_hash(std::string_view bytes, std::uint32_t hash, MurmurTail tail) {
  constexpr std::uint32_t mixer = 0x5bd1e995;
  for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
    const std::uint32_t word =
        __builtin_bswap32(static_cast<std::uint32_t>(ByteReader(bytes).int32())) * mixer;
    hash = (hash * mixer) ^ ((word ^ (word >> 24)) * mixer);
  }
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const std::uint32_t byte = static_cast<std::uint8_t>(bytes[at]);
    hash ^= tail == MurmurTail::standard
                ? byte << (8 * at)
                : (byte < 128 ? byte : byte - 256) << (8 * (bytes.size() - 1 - at));
  }
  hash *= bytes.empty() ? 1 : mixer;
  hash = (hash ^ (hash >> 13)) * mixer;
  return hash ^ (hash >> 15);
}

}  // namespace cuvee
