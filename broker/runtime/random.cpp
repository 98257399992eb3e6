#include "broker/runtime/random.h"

#include <algorithm>
#include <cstring>

#include "broker/runtime/assert.h"

namespace cuvee {

Random Random::derive(std::string_view name) const { return Random(stable_hash(name, seed_)); }

Random Random::derive(std::uint64_t number) const {
  return Random(scramble(seed_ ^ Random(number).next()));
}

std::uint64_t Random::below(std::uint64_t bound) {
  CUVEE_ASSERT(bound > 0, "there is something to choose from");
  return static_cast<std::uint64_t>((static_cast<unsigned __int128>(next()) * bound) >> 64);
}

Duration Random::between(Duration low, Duration high) {
  CUVEE_ASSERT(low <= high, "a range is in order");
  return low + Duration(below(static_cast<std::uint64_t>((high - low).count()) + 1));
}

std::uint64_t stable_hash(std::string_view bytes, std::uint64_t seed) {
  std::uint64_t hash = Random(seed).next() + bytes.size();
  for (std::size_t at = 0; at < bytes.size(); at += sizeof hash) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min(sizeof word, bytes.size() - at));
    hash = Random::scramble(hash ^ word);
  }
  return Random::scramble(hash);
}

}  // namespace cuvee
