#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/result.h"

namespace cuvee {

/// Encodes a set of numbers in Roaring's portable format.
[[nodiscard]] std::string encode_bitmap(std::span<const std::uint32_t> members);
/// Returns the members in rising order. Fails, before it allocates for them, if there are more than
/// `count_max`.
[[nodiscard]] Result<std::vector<std::uint32_t>> decode_bitmap(std::string_view bytes,
                                                               std::size_t count_max);

}  // namespace cuvee
