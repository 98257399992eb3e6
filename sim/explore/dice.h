#pragma once

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <string_view>
#include <vector>

#include "broker/base/random.h"

namespace cuvee::sim {

/// The random choices that generators make. C++ leaves the order of a call's arguments open, so
/// make at most one draw in each call.
class Dice {
 public:
  explicit Dice(Random random) : random_(random) {}

  [[nodiscard]] Dice derive(std::string_view name) const { return Dice(random_.derive(name)); }

  bool percent(unsigned chance) { return random_.percent(chance); }
  /// Draws a number from `low` to `high`, both included.
  int between(int low, int high) {
    return low + static_cast<int>(random_.below(static_cast<std::uint64_t>(high - low) + 1));
  }
  /// Draws whole milliseconds. Each doubling of the length is equally likely, so short spans come
  /// up as often as long ones.
  Duration span(std::chrono::milliseconds low, std::chrono::milliseconds high) {
    int doublings = 0;
    while (low * (2 << doublings) < high) {
      ++doublings;
    }
    low *= 1 << between(0, doublings);
    return std::chrono::floor<std::chrono::milliseconds>(
        random_.between(low, std::min(low * 2, high)));
  }

  template <class Range>
  auto& pick(Range& items) {
    return *std::next(std::begin(items), random_.below(std::size(items)));
  }
  template <class T>
  T one_of(std::initializer_list<T> items) {
    return pick(items);
  }
  /// Keeps each item with that chance in percent, in their order.
  template <class T>
  std::vector<T> some_of(const std::vector<T>& items, unsigned chance) {
    std::vector<T> kept;
    for (const T& item : items) {
      if (percent(chance)) {
        kept.push_back(item);
      }
    }
    return kept;
  }

 private:
  Random random_;
};

}  // namespace cuvee::sim
