#include "broker/wire/bitmap.h"

#include <roaring/roaring.h>

#include <memory>

namespace cuvee {

namespace {

using RoaringPtr = std::unique_ptr<roaring_bitmap_t, void (*)(const roaring_bitmap_t*)>;

/// The library reads this count as signed, and checks only its upper bound.
bool has_negative_container_count(std::string_view bytes) {
  return bytes.size() >= 8 && bytes.starts_with("\x3a\x30") && (bytes[7] & 0x80) != 0;
}

}  // namespace

std::string encode_bitmap(std::span<const std::uint32_t> members) {
  const RoaringPtr bitmap(roaring_bitmap_of_ptr(members.size(), members.data()),
                          roaring_bitmap_free);
  std::string bytes(roaring_bitmap_portable_size_in_bytes(bitmap.get()), '\0');
  roaring_bitmap_portable_serialize(bitmap.get(), bytes.data());
  return bytes;
}

Result<std::vector<std::uint32_t>> decode_bitmap(std::string_view bytes, std::size_t count_max) {
  const Error damaged = invalid("a bitmap is damaged, or larger than it may be");
  // The size is checked first, because that check fails silently, whereas reading prints to stderr.
  if (bytes.empty() || has_negative_container_count(bytes) ||
      roaring_bitmap_portable_deserialize_size(bytes.data(), bytes.size()) != bytes.size()) {
    return damaged;
  }
  const RoaringPtr bitmap(roaring_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()),
                          roaring_bitmap_free);
  // The members are walked, since the counts that the bytes claim may be false.
  struct Walk {
    std::vector<std::uint32_t> members;
    std::size_t count_max;
  } walk{{}, count_max};
  const auto visit = [](std::uint32_t member, void* context) {
    auto& [members, limit] = *static_cast<Walk*>(context);
    if (members.size() == limit || (!members.empty() && member <= members.back())) {
      return false;
    }
    members.push_back(member);
    return true;
  };
  if (!bitmap || !roaring_iterate(bitmap.get(), visit, &walk)) {
    return damaged;
  }
  return std::move(walk.members);
}

}  // namespace cuvee
