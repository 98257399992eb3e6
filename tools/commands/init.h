#pragma once

#include <string>

#include "tools/commands/console.h"

namespace cuvee::tools {

/// `cuvee init`: the starter scenario at `path`, and the format's JSON Schema beside it.
[[nodiscard]] int init_command(const std::string& path, const Console& console);
/// `cuvee schema`.
[[nodiscard]] int schema_command(const Console& console);

}  // namespace cuvee::tools
