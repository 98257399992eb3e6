#pragma once

#include <map>
#include <string>
#include <string_view>

namespace cuvee {

/// Query options by name. Those that Pinot knows are in Pinot's spelling.
using QueryOptions = std::map<std::string, std::string, std::less<>>;

/// Pinot's spelling of a known option, written in any case. Another name comes back unchanged.
[[nodiscard]] std::string canonical_option_name(std::string_view name);

}  // namespace cuvee
