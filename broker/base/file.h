#pragma once

#include <cstddef>
#include <string>

#include "broker/base/result.h"

namespace cuvee {

/// Reads a regular file of at most `size_max` bytes.
[[nodiscard]] Result<std::string> read_whole_file(const std::string& path, std::size_t size_max);

}  // namespace cuvee
