#include <fmt/core.h>

#include "broker/wire/data_table_cells.h"
#include "broker/wire/data_table_layout.h"

namespace cuvee {

namespace {

Result<TableSections> split_table(std::string_view bytes) {
  ByteReader reader(bytes);
  const std::int32_t version = reader.int32();
  if (reader.ok() && version != data_table_version) {
    return invalid(fmt::format("DataTable version {} is not supported, only 4", version));
  }
  TableSections table;
  table.rows = reader.count(1);
  table.columns = reader.count(1);
  ByteReader places(reader.raw(data_table_header_size - 12));
  for (std::string_view* section :
       {&table.errors, &table.dictionary, &table.schema, &table.fixed, &table.variable}) {
    if (static_cast<std::uint32_t>(places.int32()) != bytes.size() - reader.rest().size()) {
      reader.fail();
    }
    *section = reader.raw(static_cast<std::uint32_t>(places.int32()));
  }
  table.metadata = reader.text();
  if (!reader.done()) {
    return damaged_table("header");
  }
  return table;
}

Result<Metadata> read_table_metadata(std::string_view section) {
  ByteReader reader(section);
  Metadata metadata;
  for (std::size_t left = reader.count(5); left > 0; --left) {
    const auto key = static_cast<MetadataKey>(reader.int32());
    const std::optional<MetadataForm> form = metadata_form(key);
    if (!form) {
      // What follows may be a flag that makes the answer partial, so it cannot be left unread.
      return invalid(
          fmt::format("the DataTable has the unknown metadata key {}", static_cast<int>(key)));
    }
    switch (*form) {
      case MetadataForm::int64:
        metadata.numbers[key] = reader.int64();
        break;
      case MetadataForm::int32:
        metadata.numbers[key] = reader.int32();
        break;
      case MetadataForm::text:
        metadata.texts[key] = reader.text();
        break;
      case MetadataForm::text_flag:
        metadata.numbers[key] = reader.text() == "true" ? 1 : 0;
        break;
      case MetadataForm::byte_flag:
        metadata.numbers[key] = reader.int8() != 0 ? 1 : 0;
        break;
    }
  }
  if (!reader.done()) {
    return damaged_table("metadata");
  }
  return metadata;
}

Result<std::vector<QueryError>> read_table_errors(std::string_view section) {
  ByteReader reader(section);
  std::vector<QueryError> errors(section.empty() ? 0 : reader.count(8));
  for (QueryError& error : errors) {
    error.code = static_cast<ErrorCode>(reader.int32());
    error.message = reader.text();
  }
  if (!reader.done()) {
    return damaged_table("exceptions");
  }
  return errors;
}

Result<Batch> read_table_schema(const TableSections& table) {
  ByteReader reader(table.schema);
  Batch batch;
  batch.names.resize(reader.count(11));  // A column takes two lengths and the shortest type name.
  for (std::string& name : batch.names) {
    name = reader.text();
  }
  while (batch.columns.size() < batch.names.size()) {
    const std::string_view name = reader.text();
    const std::optional<Type> type = parse_type(name);
    if (!type) {
      return invalid(
          fmt::format("the DataTable has the unsupported column type '{}'", name.substr(0, 40)));
    }
    batch.columns.emplace_back(*type);
  }
  if (!reader.done() || batch.columns.size() != table.columns) {
    return damaged_table("schema");
  }
  return batch;
}

}  // namespace

std::int64_t Metadata::number(MetadataKey key) const {
  const auto found = numbers.find(key);
  return found == numbers.end() ? 0 : found->second;
}

Result<DataTable> decode_data_table(std::string_view bytes) {
  CUVEE_ASSIGN(const TableSections sections, split_table(bytes));
  DataTable table;
  CUVEE_ASSIGN(table.metadata, read_table_metadata(sections.metadata));
  CUVEE_ASSIGN(table.errors, read_table_errors(sections.errors));
  if (!sections.schema.empty()) {
    CUVEE_ASSIGN(table.rows, read_table_schema(sections));
    CUVEE_ASSIGN(table.has_null_bitmaps, read_table_cells(sections, *table.rows));
  } else if (sections.rows > 0) {
    return damaged_table("schema");
  }
  return table;
}

Result<Metadata> decode_data_table_metadata(std::string_view bytes) {
  CUVEE_ASSIGN(const TableSections sections, split_table(bytes));
  return read_table_metadata(sections.metadata);
}

std::size_t data_table_row_count(std::string_view bytes) {
  const Result<TableSections> sections = split_table(bytes);
  return sections ? sections->rows : 0;
}

}  // namespace cuvee
