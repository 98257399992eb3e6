#pragma once

#include <string>
#include <string_view>

#include "broker/base/result.h"

namespace cuvee {

/// Whether the bytes begin with gzip's magic number.
[[nodiscard]] bool is_gzip(std::string_view bytes);
[[nodiscard]] std::string gzip(std::string_view bytes);
/// Fails on damaged or truncated data, and with Failure::too_large if the result would pass
/// `size_max`.
[[nodiscard]] Result<std::string> gunzip(std::string_view bytes, std::size_t size_max);

}  // namespace cuvee
