#pragma once

#include <string>
#include <string_view>

#include "broker/runtime/result.h"

namespace cuvee {

/// Whether it begins as gzip data does.
[[nodiscard]] bool is_gzip(std::string_view bytes);
[[nodiscard]] std::string gzip(std::string_view bytes);
/// Fails on damaged or cut data, and with Failure::too_large rather than give more than `size_max`.
[[nodiscard]] Result<std::string> gunzip(std::string_view bytes, std::size_t size_max);

}  // namespace cuvee
