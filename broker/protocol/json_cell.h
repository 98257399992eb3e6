#pragma once

#include <string>
#include <string_view>

#include "broker/protocol/column.h"

// JSON text as Pinot's broker writes it, appended to `out` with no tree in between.

namespace cuvee {

/// Quoted and escaped. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string& out, std::string_view text);
/// Timestamps, bytes, decimals, NaN and the infinities are strings. An OBJECT must be JSON text.
void append_json_cell(std::string& out, const Column& column, std::size_t row);
[[nodiscard]] std::string to_json_text(const Value& value);

}  // namespace cuvee
