#include "fakes/rows/row_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/gzip.h"
#include "broker/base/json_slices.h"
#include "broker/base/text.h"
#include "broker/base/utf8.h"
#include "fakes/rows/row_cell.h"

namespace cuvee {

namespace {

/// Refuses the binary formats that people keep rows in, which it knows by their first bytes.
Status check_not_binary_rows(std::string_view bytes) {
  using namespace std::string_view_literals;
  for (const auto& [magic, kind] : {std::pair("PK\3\4"sv, "a spreadsheet or a zip archive"),
                                    {"\xD0\xCF\x11\xE0"sv, "a spreadsheet"},
                                    {"PAR1\x15"sv, "Parquet"},
                                    {"Obj\1"sv, "Avro"},
                                    {"\x1F\x8B"sv, "gzipped twice"}}) {
    if (bytes.starts_with(magic)) {
      return invalid(fmt::format("line 1: this is {}; save the rows as CSV or JSON", kind));
    }
  }
  return {};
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
  std::string unpacked;
  if (is_gzip(bytes)) {
    CUVEE_ASSIGN(unpacked, gunzip(bytes, row_file_bytes_max));
    bytes = unpacked;
  }
  CUVEE_TRY(check_not_binary_rows(bytes));
  bytes = without_byte_order_mark(bytes, unpacked);
  // UTF-16 without a byte order mark has a zero byte in its first character.
  const std::string_view valid = utf8_prefix(bytes.substr(0, bytes.substr(0, 2).find('\0')));
  if (valid.size() < bytes.size()) {
    return invalid(fmt::format("line {}: {}", line_number_after(valid), not_utf8_message));
  }
  if (trim(bytes).empty()) {
    return empty_batch(schema);
  }
  const bool is_json = options.format == RowFormat::detect ? looks_like_json_rows(bytes)
                                                           : options.format == RowFormat::json;
  return is_json ? read_json_text(bytes, schema, options) : read_csv_text(bytes, schema, options);
}

}  // namespace cuvee
