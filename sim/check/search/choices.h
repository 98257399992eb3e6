#pragma once

#include <cstddef>
#include <span>
#include <vector>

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
