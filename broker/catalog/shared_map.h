#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "broker/protocol/record.h"

namespace cuvee {

/// The same for names that differ only in the case of ASCII letters.
[[nodiscard]] std::size_t hash_ignoring_case(std::string_view name);
[[nodiscard]] bool equal_ignoring_case(std::string_view left, std::string_view right);

/// Immutable values by name. A copy shares its buckets with the original, so that a snapshot with
/// one value changed does not cost as much as all of them.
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

  /// Prefers the exact name, and then the first in order.
  [[nodiscard]] Pointer find_ignoring_case(std::string_view name) const {
    if (Pointer exact = find(name)) {
      return exact;
    }
    for (const auto& [key, value] : bucket_of(name)) {
      if (equal_ignoring_case(key, name)) {
        return value;
      }
    }
    return nullptr;
  }

  /// A sorted copy, which costs as much as the whole.
  [[nodiscard]] NameMap<Pointer> all() const {
    NameMap<Pointer> values;
    for (const auto& bucket : buckets_) {
      if (bucket) {
        values.insert(bucket->begin(), bucket->end());
      }
    }
    return values;
  }

  /// Null erases.
  void set(const std::string& name, Pointer value) {
    std::shared_ptr<Bucket>& bucket = buckets_[hash_ignoring_case(name) % bucket_count];
    if (bucket.use_count() != 1) {
      bucket = std::make_shared<Bucket>(bucket_of(name));
    }
    if (value) {
      bucket->insert_or_assign(name, std::move(value));
    } else {
      bucket->erase(name);
    }
  }

 private:
  using Bucket = NameMap<Pointer>;
  static constexpr std::size_t bucket_count = 64;

  [[nodiscard]] const Bucket& bucket_of(std::string_view name) const {
    static const Bucket none;
    const auto& bucket = buckets_[hash_ignoring_case(name) % bucket_count];
    return bucket ? *bucket : none;
  }

  std::array<std::shared_ptr<Bucket>, bucket_count> buckets_;
};

}  // namespace cuvee
