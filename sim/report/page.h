#pragma once

#include <string>
#include <string_view>

#include "broker/base/json.h"

namespace cuvee::sim {

/// Makes a self-contained HTML file. `style` and `script` follow the style and script that all
/// pages share, and the script finds `data` under that name. No text in `data` can become markup.
[[nodiscard]] std::string make_page(std::string_view style, std::string_view script,
                                    const Json& data);

}  // namespace cuvee::sim
