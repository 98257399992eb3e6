#pragma once

#include <string>
#include <string_view>

#include "broker/base/output_buffer.h"
#include "broker/data/column.h"

// Writes JSON text as Pinot's broker does, straight into a buffer and without building a tree.

namespace cuvee {

/// Appends the text quoted and escaped. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(OutputBuffer& out, std::string_view text);
void append_json_integer(OutputBuffer& out, std::int64_t number);
/// Appends an array that has an array of cells for each row. Timestamps, bytes, decimals, NaN and
/// the infinities are strings. An OBJECT must be JSON text.
void append_json_rows(OutputBuffer& out, const Batch& rows);
/// Writes one value as append_json_rows() writes a cell.
[[nodiscard]] std::string to_json_text(const Value& value);

}  // namespace cuvee
