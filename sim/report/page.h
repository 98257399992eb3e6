#pragma once

#include <map>
#include <string>
#include <string_view>

#include "broker/base/json.h"

namespace cuvee::sim {

/// Makes a self-contained HTML file. `style` and `script` follow the style and script that all
/// pages share, and the script finds `data` under that name. No text in `data` can become markup.
[[nodiscard]] std::string make_page(std::string_view style, std::string_view script,
                                    const Json& data);

// Masks credentials in texts that are not YAML, by the rules of without_credentials().

[[nodiscard]] std::map<std::string, std::string> masked_settings(
    std::map<std::string, std::string> settings);
/// Masks the parameters of a request such as "GET /path?key=value&key=value".
[[nodiscard]] std::string masked_request(std::string_view request);

}  // namespace cuvee::sim
