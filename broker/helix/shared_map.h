#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "broker/base/random.h"
#include "broker/base/text.h"
#include "broker/helix/record.h"

namespace cuvee {

/// A copy-on-write map of immutable values by name. A copy shares its buckets with the original, so
/// copying the map and changing one value costs far less than copying all values.
template <class T>
class SharedMap {
 public:
  using Pointer = std::shared_ptr<const T>;

  /// Null if there is none.
  [[nodiscard]] Pointer find(std::string_view name) const {
    const Bucket& bucket = bucket_of(name);
    const auto found = bucket.find(name);
    return found != bucket.end() ? found->second : nullptr;
  }

  /// Finds a name in any case. An exact match wins, and otherwise the first in sorted order.
  [[nodiscard]] Pointer find_ignoring_case(std::string_view name) const {
    if (Pointer exact = find(name)) {
      return exact;
    }
    for (const auto& [key, value] : bucket_of(name)) {
      if (equals_ignoring_case(key, name)) {
        return value;
      }
    }
    return nullptr;
  }

  /// Copies all entries into a sorted map, at a cost that grows with their number.
  [[nodiscard]] NameMap<Pointer> all() const {
    NameMap<Pointer> values;
    for (const auto& bucket : buckets_) {
      if (bucket) {
        values.insert(bucket->begin(), bucket->end());
      }
    }
    return values;
  }

  /// Sets the value of `name`. A null value erases the entry.
  void set(const std::string& name, Pointer value) {
    if (value) {
      own_bucket(name).insert_or_assign(name, std::move(value));
    } else {
      own_bucket(name).erase(name);
    }
  }

  /// Returns the value of `name` to change in place, after unsharing it from copies of the map. If
  /// there is no value, `make()` gives one. Values that are edited must have been made as T, not as
  /// const T.
  [[nodiscard]] T& edit(const std::string& name, const auto& make) {
    Pointer& value = own_bucket(name)[name];
    if (value.use_count() != 1) {
      value = std::make_shared<T>(value ? T(*value) : make());
    }
    return const_cast<T&>(*value);
  }

 private:
  using Bucket = NameMap<Pointer>;
  static constexpr std::size_t bucket_count = 64;

  [[nodiscard]] static std::size_t index_of(std::string_view name) {
    return stable_hash(to_lower(name)) % bucket_count;
  }

  [[nodiscard]] const Bucket& bucket_of(std::string_view name) const {
    static const Bucket none;
    const auto& bucket = buckets_[index_of(name)];
    return bucket ? *bucket : none;
  }

  Bucket& own_bucket(std::string_view name) {
    std::shared_ptr<Bucket>& bucket = buckets_[index_of(name)];
    if (bucket.use_count() != 1) {
      bucket = std::make_shared<Bucket>(bucket_of(name));
    }
    return *bucket;
  }

  std::array<std::shared_ptr<Bucket>, bucket_count> buckets_;
};

}  // namespace cuvee
