#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "sim/check/invariants/counted_once.h"

namespace cuvee::sim::check {

/// The number of steps that a search may still take.
class SearchBudget {
 public:
  explicit SearchBudget(std::size_t steps) : steps_left_(steps) {}

  /// Takes steps from the budget, and gives false once none are left.
  bool spend(std::size_t steps = 1) {
    steps_left_ -= steps < steps_left_ ? steps : steps_left_;
    return !is_spent();
  }
  [[nodiscard]] bool is_spent() const { return steps_left_ == 0; }

 private:
  std::size_t steps_left_;
};

enum class Overlap { allowed, forbidden };

/// Offers `accept` each choice of the replies whose counters add up to `total`, until it takes one.
/// Says whether it did.
bool choose_replies(const Choice& replies, const ReplyStats& total, Overlap overlap,
                    SearchBudget& budget, const std::function<bool(const Choice&)>& accept);

/// Offers `accept` each way to pick one of each list, the first of each first, until it takes one.
/// Says whether it did. No list may be empty.
template <class T, class Accept>
bool choose_one_of_each(const std::vector<std::vector<T>>& lists, SearchBudget& budget,
                        const Accept& accept) {
  std::vector<const T*> picked;
  picked.reserve(lists.size());
  for (const std::vector<T>& list : lists) {
    picked.push_back(&list.front());
  }
  while (budget.spend()) {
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
