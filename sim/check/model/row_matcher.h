#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>

namespace cuvee::sim {

/// Pairs rows with candidates, each of which can be taken once. The checker uses it to compare an
/// answer with its model, and the judge to compare an answer with a scenario's rows.
///
/// Rows that agree need not be equal, since numbers are rounded and spelled in several ways. But
/// they sort close together, so the search goes outwards from where a row's key would stand.
template <class Key, class Less = std::less<>>
struct RowMatcher {
  std::multimap<Key, std::size_t, Less> candidates;  ///< The indexes of the rows not yet taken.

  /// Takes the nearest candidate whose index `agrees`, and gives that index.
  std::optional<std::size_t> take(const Key& key, const auto& agrees,
                                  std::size_t tries = SIZE_MAX) {
    auto above = candidates.lower_bound(key);
    auto below = above;
    for (std::size_t tried = 0; tried < std::min(tries, candidates.size()); ++tried) {
      const bool goes_up =
          above != candidates.end() && (tried % 2 == 0 || below == candidates.begin());
      if (const auto candidate = goes_up ? above++ : --below; agrees(candidate->second)) {
        return candidates.extract(candidate).mapped();
      }
    }
    return std::nullopt;
  }
};

}  // namespace cuvee::sim
