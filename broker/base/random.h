#pragma once

#include <cstdint>
#include <string_view>

#include "broker/base/time.h"

namespace cuvee {

/// A stream of random numbers (SplitMix64) that is the same on every machine. The standard
/// distributions are not: they vary by library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed), state_(seed) {}

  /// Returns an independent stream that depends on this stream's seed and on the name, but not on
  /// what has been drawn. So a draw added in one place shifts no draw in another.
  [[nodiscard]] Random derive(std::string_view name) const;
  [[nodiscard]] Random derive(std::uint64_t number) const;

  std::uint64_t next() { return scramble(state_ += 0x9e3779b97f4a7c15); }
  /// Uniform in [0, bound); requires bound > 0.
  std::uint64_t below(std::uint64_t bound);
  /// Uniform in [low, high].
  Duration between(Duration low, Duration high);
  bool percent(unsigned chance) { return below(100) < chance; }

  [[nodiscard]] static constexpr std::uint64_t scramble(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

 private:
  std::uint64_t seed_;
  std::uint64_t state_;
};

/// A hash that is the same in every process, unlike those of hash maps. It is not for untrusted
/// keys.
[[nodiscard]] std::uint64_t stable_hash(std::string_view bytes, std::uint64_t seed = 0);

}  // namespace cuvee
