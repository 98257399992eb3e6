#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include "broker/compute/aggregates/aggregate.h"

namespace cuvee {

/// Numbers the distinct rows of some scalar columns, in the order in which it meets them. Nulls
/// equal each other, and so do NaNs.
class KeyIndex {
 public:
  /// Requires at least one type. Past `size_max` keys, new ones get no_group.
  explicit KeyIndex(std::span<const Type> types, std::size_t size_max = no_group);

  /// Gives each row the number of its key. `keys` must have the storages of the types that the
  /// constructor was given.
  [[nodiscard]] std::vector<GroupId> assign(std::span<const Column* const> keys);

  void set_size_max(std::size_t size_max) { size_max_ = size_max; }
  /// From now on, new keys get no_group.
  void close() { set_size_max(size()); }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  /// An estimate of the memory that the index holds.
  [[nodiscard]] std::size_t byte_size() const;
  /// The distinct keys: row n holds the key with number n.
  [[nodiscard]] const std::vector<Column>& keys() const { return keys_; }

 private:
  /// A key stays in `keys_` alone, which keeps the table small enough for the processor's cache.
  struct Entry {
    std::uint32_t hash = 0;
    GroupId group = 0;
  };
  struct Sought;

  struct Hash {
    using is_transparent = void;
    std::size_t operator()(const auto& item) const { return item.hash; }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(Entry left, Entry right) const { return left.group == right.group; }
    bool operator()(const Sought& sought, Entry entry) const;
  };

  std::size_t size_max_;
  std::vector<Column> keys_;
  boost::unordered_flat_set<Entry, Hash, Equal> entries_;
};

}  // namespace cuvee
