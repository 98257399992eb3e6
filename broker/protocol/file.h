#pragma once

#include <cstddef>
#include <string>

#include "broker/runtime/result.h"

namespace cuvee {

/// A regular file of at most that size.
[[nodiscard]] Result<std::string> read_whole_file(const std::string& path, std::size_t size_max);

}  // namespace cuvee
