#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cuvee {

/// How Pinot holds a JSON number that has a fraction or an exponent.
enum class JsonFractions : std::uint8_t {
  decimals,  ///< In a document that came as text: 1.50 becomes 1.5, and 100.0 becomes 1E+2.
  doubles,   ///< In one that was nested in a record: 1.50 becomes 1.5, and 1e3 becomes 1000.0.
};

/// Valid JSON as Pinot writes it once it has parsed it: with no space between tokens, only the
/// escapes that are needed, and a repeated key once, in its first place and with its last value.
[[nodiscard]] std::string rewrite_json(std::string_view json, JsonFractions fractions);

}  // namespace cuvee
