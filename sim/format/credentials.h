#pragma once

#include <string>

namespace cuvee::sim {

/// Puts `*` over the value of each key such as `Authorization` or `….password`, on whichever lines
/// it stands, and over the rest of the key's line. Lines and columns stay in place. The text need
/// not be valid YAML, since reports quote mistakes too.
[[nodiscard]] std::string without_credentials(std::string yaml);

}  // namespace cuvee::sim
