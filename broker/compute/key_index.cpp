#include "broker/compute/key_index.h"

#include <absl/hash/hash.h>

#include <bit>
#include <cmath>
#include <functional>
#include <limits>

namespace cuvee {
namespace {

/// Growing through the small sizes would cost more than filling them.
constexpr std::size_t first_room_max = 1024;

std::int64_t key_bits(const Column& column, std::size_t row) {
  if (column.storage() == Storage::integer) {
    return column.integer(row);
  }
  const double real = column.real(row);
  return std::bit_cast<std::int64_t>(std::isnan(real) ? std::numeric_limits<double>::quiet_NaN()
                                                      : real);
}

/// Mixes each row's cell into that row's hash.
void hash_key_column(const Column& column, std::span<std::uint32_t> hashes) {
  const auto mix = [&](auto cell_of) {
    for (std::size_t row = 0; row < hashes.size(); ++row) {
      hashes[row] =
          static_cast<std::uint32_t>(column.is_null(row) ? absl::HashOf(hashes[row])
                                                         : absl::HashOf(hashes[row], cell_of(row)));
    }
  };
  if (column.storage() != Storage::text) {
    mix([&](std::size_t row) { return key_bits(column, row); });
  } else if (column.type() == Type::decimal) {
    mix([&](std::size_t row) { return column.decimal(row).stripped().to_string(); });
  } else {
    mix([&](std::size_t row) { return std::hash<std::string_view>()(column.text(row)); });
  }
}

bool is_same_key_cell(const Column& column, std::size_t row, const Column& known, GroupId group) {
  if (column.is_null(row) || known.is_null(group)) {
    return column.is_null(row) && known.is_null(group);
  }
  if (column.storage() != Storage::text) {
    return key_bits(column, row) == key_bits(known, group);
  }
  return column.text(row) == known.text(group) ||
         (column.type() == Type::decimal && compare_slots(column, row, known, group) == 0);
}

}  // namespace

struct KeyIndex::Sought {
  std::uint32_t hash;
  std::span<const Column* const> keys;
  std::size_t row;
  const Column* known;
};

inline bool KeyIndex::Equal::operator()(const Sought& sought, Entry entry) const {
  bool is_same = sought.hash == entry.hash;
  for (std::size_t index = 0; is_same && index < sought.keys.size(); ++index) {
    is_same = is_same_key_cell(*sought.keys[index], sought.row, sought.known[index], entry.group);
  }
  return is_same;
}

KeyIndex::KeyIndex(std::span<const Type> types, std::size_t size_max)
    : size_max_(size_max), keys_(types.begin(), types.end()) {}

std::size_t KeyIndex::byte_size() const {
  std::size_t bytes = entries_.bucket_count() * (sizeof(Entry) + 1);
  for (const Column& column : keys_) {
    bytes += column.byte_size();
  }
  return bytes;
}

std::vector<GroupId> KeyIndex::assign(std::span<const Column* const> keys) {
  std::vector<std::uint32_t> hashes(keys[0]->size());
  for (const Column* column : keys) {
    hash_key_column(*column, hashes);
  }
  if (size() == 0) {
    entries_.reserve(std::min(hashes.size(), first_room_max));
  }
  std::vector<GroupId> groups(hashes.size(), no_group);
  for (std::size_t row = 0; row < groups.size(); ++row) {
    const auto found = entries_.find(Sought{hashes[row], keys, row, keys_.data()});
    if (found != entries_.end()) {
      groups[row] = found->group;
    } else if (size() < size_max_) {
      groups[row] = static_cast<GroupId>(size());
      entries_.insert({hashes[row], groups[row]});
      for (std::size_t index = 0; index < keys.size(); ++index) {
        keys_[index].append_row(*keys[index], row);
      }
    }
  }
  return groups;
}

}  // namespace cuvee
