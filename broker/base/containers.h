#pragma once

#include <functional>
#include <optional>
#include <ranges>
#include <type_traits>
#include <vector>

// Short forms that the standard containers of C++20 lack.

namespace cuvee {
namespace detail {

/// `Chosen`, or if that is void, the type that `Projection` gives for an element of `Range`.
template <class Chosen, class Range, class Projection>
using Projected = std::conditional_t<
    std::is_void_v<Chosen>,
    std::remove_cvref_t<std::invoke_result_t<Projection&, std::ranges::range_reference_t<Range>>>,
    Chosen>;

}  // namespace detail

/// What `projection` gives for each element of `range`, in order. The vector holds `Item`s, or
/// copies of the results if no type is given.
template <class Item = void, class Range, class Projection>
[[nodiscard]] auto transformed(Range&& range, Projection projection) {
  std::vector<detail::Projected<Item, Range, Projection>> items;
  items.reserve(std::ranges::distance(range));
  for (auto&& element : range) {
    items.emplace_back(std::invoke(projection, element));
  }
  return items;
}

/// The sum of what `projection` gives for each element of `range`, added in order. It is a `Sum`,
/// or of the results' type if none is given.
template <class Sum = void, class Range, class Projection>
[[nodiscard]] auto total_of(const Range& range, Projection projection) {
  detail::Projected<Sum, const Range, Projection> total = 0;
  for (const auto& element : range) {
    total += std::invoke(projection, element);
  }
  return total;
}

/// The addresses of the elements of `range`, in order.
template <class Range>
[[nodiscard]] auto addresses_of(Range& range) {
  return transformed(range, [](auto& element) { return &element; });
}

template <class Map>
[[nodiscard]] std::vector<typename Map::key_type> keys_of(const Map& map) {
  return transformed(map, &Map::value_type::first);
}

/// A copy of the value under `key`, if the map has one.
template <class Map, class Key>
[[nodiscard]] std::optional<typename Map::mapped_type> find_value(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace cuvee
