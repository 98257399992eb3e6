#pragma once

#include <map>
#include <string>
#include <string_view>

// without_credentials, for texts that are not YAML.

namespace cuvee::sim {

[[nodiscard]] std::map<std::string, std::string> masked_settings(
    std::map<std::string, std::string> settings);
/// For "GET /path?key=value&key=value".
[[nodiscard]] std::string masked_request(std::string_view request);

}  // namespace cuvee::sim
