#pragma once

#include <span>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "broker/compute/aggregate.h"

namespace cuvee {

/// Numbers the distinct rows of some scalar columns, in the order in which it meets them. Nulls
/// equal each other, and so do NaNs.
class KeyIndex {
 public:
  /// Requires at least one type. Past `size_max` keys, new ones get no_group.
  explicit KeyIndex(std::span<const Type> types, std::size_t size_max = no_group);

  /// The number of each row. `keys` have the storages of the types given at the start.
  [[nodiscard]] std::vector<GroupId> assign(std::span<const Column* const> keys);

  /// From now on, new keys get no_group.
  void close() { size_max_ = size(); }

  [[nodiscard]] std::size_t size() const { return keys_[0].size(); }
  /// Row n is key n.
  [[nodiscard]] const std::vector<Column>& keys() const { return keys_; }

 private:
  template <class Map, class Key>
  GroupId find_or_add(Map& map, const Key& key, std::span<const Column* const> keys,
                      std::size_t row);

  std::size_t size_max_;
  std::vector<Column> keys_;
  /// For a key that is one number, which needs no encoding.
  absl::flat_hash_map<std::int64_t, GroupId> numbers_;
  absl::flat_hash_map<std::string, GroupId> encoded_;
};

}  // namespace cuvee
