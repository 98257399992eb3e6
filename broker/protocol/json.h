#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "broker/runtime/result.h"

namespace cuvee {

/// Objects are sorted by key.
using Json = nlohmann::json;

inline constexpr int json_depth_max = 200;

/// The error names line and column. Text nested deeper than json_depth_max is refused.
[[nodiscard]] Result<Json> parse_json(std::string_view text);
/// Bytes that are not UTF-8 become U+FFFD. An indent below zero gives one line.
[[nodiscard]] std::string dump_json(const Json& value, int indent = -1);

}  // namespace cuvee
