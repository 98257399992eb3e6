#include "broker/protocol/row_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/protocol/gzip.h"
#include "broker/protocol/json_slices.h"
#include "broker/protocol/row_cell.h"
#include "broker/protocol/text.h"
#include "broker/protocol/utf8.h"

namespace cuvee {

namespace {

/// Of bytes that begin with UTF-16's byte order mark. What is malformed there stays malformed.
std::string utf16_as_utf8(std::string_view bytes) {
  const std::size_t high = bytes.starts_with('\xFE') ? 0 : 1;
  const auto unit_at = [&](std::size_t at) -> char32_t {
    return at + 1 >= bytes.size() ? 0xD800
                                  : static_cast<unsigned char>(bytes[at + high]) << 8 |
                                        static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  std::string text;
  for (std::size_t at = 2; at < bytes.size(); at += 2) {
    char32_t value = unit_at(at);
    if ((value & 0xFC00) == 0xD800 && (unit_at(at + 2) & 0xFC00) == 0xDC00) {
      at += 2;
      value = 0x10000 + ((value & 0x3FF) << 10 | (unit_at(at) & 0x3FF));
    }
    append_code_point(text, value);
  }
  return text;
}

bool looks_like_json_rows(std::string_view text) {
  // A CSV file's title may begin with a bracket too, as in "[draft] Sales".
  const std::string_view start = trim(text);
  const std::string_view inside = trim(start.substr(1));
  if (start.starts_with('{')) {
    return inside.find_first_of("\"}'") == 0;
  }
  return start.starts_with('[') &&
         (inside.find_first_of("{[") == 0 || check_json(take_json_value(text)));
}

}  // namespace

bool RowOptions::needs(const Field& field) const {
  return !as_pinot_ingests &&
         std::ranges::find(optional_columns, field.name) == optional_columns.end();
}

Batch empty_batch(const Schema& schema) {
  Batch batch;
  for (const Field& field : schema.fields) {
    batch.add(field.name, Column(field.type));
  }
  return batch;
}

Result<Batch> read_row_file(std::string_view bytes, const Schema& schema,
                            const RowOptions& options) {
  std::string converted;
  if (is_gzip(bytes)) {
    CUVEE_ASSIGN(converted, gunzip(bytes, row_file_bytes_max));
    bytes = converted;
  }
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    converted = utf16_as_utf8(bytes);
    bytes = converted;
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) {
    bytes.remove_prefix(3);
  }
  if (const std::string_view valid = utf8_prefix(bytes); valid.size() < bytes.size()) {
    return invalid(fmt::format("line {}: the text is not UTF-8; save the file in that encoding",
                               std::ranges::count(valid, '\n') + 1));
  }
  if (trim(bytes).empty()) {
    return empty_batch(schema);
  }
  const bool is_json = options.format == RowFormat::detect ? looks_like_json_rows(bytes)
                                                           : options.format == RowFormat::json;
  return is_json ? read_json_text(bytes, schema, options) : read_csv_text(bytes, schema, options);
}

}  // namespace cuvee
