#pragma once

#include <string>
#include <string_view>

#include "broker/protocol/json.h"

namespace cuvee::sim {

/// One HTML file that needs nothing else. After what all pages share come `style` and `script`,
/// which finds `data` under that name. No text in `data` can become markup.
[[nodiscard]] std::string make_page(std::string_view style, std::string_view script,
                                    const Json& data);

}  // namespace cuvee::sim
