#pragma once

#include <map>
#include <string>
#include <string_view>

// Masks credentials in texts that are not YAML, by the rules of without_credentials().

namespace cuvee::sim {

[[nodiscard]] std::map<std::string, std::string> masked_settings(
    std::map<std::string, std::string> settings);
/// Masks the parameters of a request such as "GET /path?key=value&key=value".
[[nodiscard]] std::string masked_request(std::string_view request);

}  // namespace cuvee::sim
