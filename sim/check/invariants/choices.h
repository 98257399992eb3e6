#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "sim/check/record/wire_log.h"

namespace cuvee::sim::check {

/// Bounds a search.
class Effort {
 public:
  explicit Effort(std::size_t steps) : steps_left_(steps) {}

  /// False once nothing is left.
  bool spend(std::size_t steps = 1) {
    steps_left_ -= steps < steps_left_ ? steps : steps_left_;
    return !is_spent();
  }
  [[nodiscard]] bool is_spent() const { return steps_left_ == 0; }

 private:
  std::size_t steps_left_;
};

using Choice = std::vector<const Exchange*>;

/// The first segment that both have asked for on behalf of one leaf, or null.
[[nodiscard]] const std::string* find_shared_segment(const Exchange& left, const Exchange& right);

enum class Overlap { allowed, forbidden };

/// Offers `accept` each choice of the replies whose counters add up to `total`, until it takes one.
/// Says whether it did.
bool choose_replies(const Choice& replies, const Tally& total, Overlap overlap, Effort& effort,
                    const std::function<bool(const Choice&)>& accept);

/// Offers `accept` each way to pick one of each list, the first of each first, until it takes one.
/// Says whether it did. No list may be empty.
template <class T, class Accept>
bool choose_one_of_each(const std::vector<std::vector<T>>& lists, Effort& effort,
                        const Accept& accept) {
  std::vector<const T*> picked;
  picked.reserve(lists.size());
  for (const std::vector<T>& list : lists) {
    picked.push_back(&list.front());
  }
  while (effort.spend()) {
    if (accept(std::span<const T* const>(picked))) {
      return true;
    }
    std::size_t place = 0;
    for (; place < lists.size() && picked[place] == &lists[place].back(); ++place) {
      picked[place] = &lists[place].front();
    }
    if (place == lists.size()) {
      break;
    }
    ++picked[place];
  }
  return false;
}

}  // namespace cuvee::sim::check
