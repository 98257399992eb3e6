#include "broker/base/random.h"

#include <cstring>

#include "broker/base/assert.h"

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
  constexpr std::size_t long_input_bytes = 256;
  std::uint64_t hash = Random(seed).next() + bytes.size();
  const auto absorb = [&bytes](std::uint64_t& into, std::size_t size) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), size);
    bytes.remove_prefix(size);
    into = Random::scramble(into ^ word);
  };
  if (bytes.size() >= long_input_bytes) {
    // The lanes are independent, so that the processor can work on them in parallel.
    std::uint64_t lanes[] = {hash, hash, hash, hash};
    while (bytes.size() >= sizeof lanes) {
      for (std::uint64_t& lane : lanes) {
        absorb(lane, sizeof lane);
      }
    }
    for (const std::uint64_t lane : lanes) {
      hash = Random::scramble(hash + lane);
    }
  }
  while (bytes.size() >= sizeof hash) {
    absorb(hash, sizeof hash);
  }
  if (!bytes.empty()) {
    absorb(hash, bytes.size());
  }
  return Random::scramble(hash);
}

}  // namespace cuvee
