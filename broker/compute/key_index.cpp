#include "broker/compute/key_index.h"

#include <bit>
#include <cmath>
#include <limits>

namespace cuvee {
namespace {

std::int64_t key_bits(const Column& column, std::size_t row) {
  if (column.storage() == Storage::integer) {
    return column.integer(row);
  }
  const double real = column.real(row);
  return std::bit_cast<std::int64_t>(std::isnan(real) ? std::numeric_limits<double>::quiet_NaN()
                                                      : real);
}

/// Appends bytes that are equal exactly when the cells are, and that tell where they end.
void encode_key_cell(const Column& column, std::size_t row, std::string& key) {
  const auto append_word = [&](auto word) {
    key.append(reinterpret_cast<const char*>(&word), sizeof word);
  };
  key.push_back(column.is_null(row) ? 0 : 1);
  if (column.is_null(row)) {
    return;
  }
  if (column.storage() != Storage::text) {
    append_word(key_bits(column, row));
  } else if (column.type() == Type::decimal) {
    key.append(column.decimal(row).stripped().to_string()).push_back(' ');
  } else {
    append_word(static_cast<std::uint32_t>(column.text(row).size()));
    key.append(column.text(row));
  }
}

}  // namespace

KeyIndex::KeyIndex(std::span<const Type> types, std::size_t size_max)
    : size_max_(size_max), keys_(types.begin(), types.end()) {}

template <class Map, class Key>
GroupId KeyIndex::find_or_add(Map& map, const Key& key, std::span<const Column* const> keys,
                              std::size_t row) {
  if (const auto found = map.find(key); found != map.end()) {
    return found->second;
  }
  if (size() >= size_max_) {
    return no_group;
  }
  const auto group = static_cast<GroupId>(size());
  map.emplace(key, group);
  for (std::size_t index = 0; index < keys.size(); ++index) {
    keys_[index].append_row(*keys[index], row);
  }
  return group;
}

std::vector<GroupId> KeyIndex::assign(std::span<const Column* const> keys) {
  const Column& first = *keys[0];
  const bool is_one_number = keys.size() == 1 && first.storage() != Storage::text;
  std::vector<GroupId> groups(first.size());
  std::string key;
  for (std::size_t row = 0; row < groups.size(); ++row) {
    if (is_one_number && !first.is_null(row)) {
      groups[row] = find_or_add(numbers_, key_bits(first, row), keys, row);
      continue;
    }
    key.clear();
    for (const Column* column : keys) {
      encode_key_cell(*column, row, key);
    }
    groups[row] = find_or_add(encoded_, key, keys, row);
  }
  return groups;
}

}  // namespace cuvee
