#pragma once

#include <cstddef>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "broker/base/result.h"

namespace cuvee {

/// A tree of JSON. Its objects are sorted by key.
using Json = nlohmann::json;

inline constexpr int json_depth_max = 200;
/// The limit on values in JSON that a peer sends. As a tree, a value takes up to forty times the
/// size of its text.
inline constexpr std::size_t json_values_from_peer_max = 500'000;

/// Refuses text that is nested deeper than json_depth_max. A syntax error names its line and
/// column.
[[nodiscard]] Result<Json> parse_json(std::string_view text, std::size_t values_max = SIZE_MAX);
/// Checks the syntax of text of any size and depth, without building a value.
[[nodiscard]] Status check_json(std::string_view text);
/// Bytes that are not UTF-8 become U+FFFD. An indent below zero gives one line.
[[nodiscard]] std::string dump_json(const Json& value, int indent = -1);

}  // namespace cuvee
