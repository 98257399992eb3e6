#include <fmt/core.h>

#include <algorithm>

#include "broker/protocol/bitmap.h"
#include "broker/protocol/data_table_layout.h"
#include "broker/protocol/object_state.h"

namespace cuvee {

namespace {

struct TableSections {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::string_view errors;
  std::string_view dictionary;
  std::string_view schema;
  std::string_view fixed;
  std::string_view variable;
  std::string_view metadata;
};

Error damaged_table(std::string_view part) {
  return invalid(fmt::format("the DataTable is damaged in its {}", part));
}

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
  batch.names.resize(reader.count(11));  // Two lengths, and the shortest type name.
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

/// Many cells can point at the same bytes, so what they expand to is counted against budgets.
class CellReader {
 public:
  explicit CellReader(const TableSections& table)
      : table_(table), variable_budget_(table.variable.size()) {}

  /// Gives whether there were null bitmaps.
  Result<bool> read(Batch& batch) {
    CUVEE_TRY(read_dictionary());
    std::size_t width = 0;
    for (const Column& column : batch.columns) {
      width += cell_width(column.type());
    }
    const std::size_t cells_size = table_.rows * width;
    const bool has_bitmaps = table_.fixed.size() > cells_size;
    if (table_.fixed.size() != cells_size + (has_bitmaps ? 8 * table_.columns : 0) ||
        (width == 0 && table_.rows > 0)) {
      return damaged_table("rows");
    }
    const std::size_t text_columns = std::max<std::size_t>(
        1, std::ranges::count(batch.columns, Storage::text, &Column::storage));
    for (Column& column : batch.columns) {
      column.reserve(table_.rows);
      // Exact for a lone column of distinct strings, as group keys are.
      column.reserve_text((table_.dictionary.size() - 4 * words_.size()) / text_columns);
    }
    ByteReader fixed(table_.fixed);
    for (std::size_t row = 0; row < table_.rows && fixed.ok(); ++row) {
      for (Column& column : batch.columns) {
        read_cell(fixed, column);
      }
    }
    for (std::size_t index = 0; has_bitmaps && index < table_.columns; ++index) {
      CUVEE_TRY(read_null_bitmap(fixed, batch.columns[index]));
    }
    if (!fixed.done()) {
      return damaged_table("cells");
    }
    return has_bitmaps;
  }

 private:
  static constexpr std::size_t text_expansion_max = 16'384;

  Status read_dictionary() {
    ByteReader reader(table_.dictionary);
    words_.resize(table_.dictionary.empty() ? 0 : reader.count(4));
    for (std::string_view& word : words_) {
      word = reader.text();
    }
    const std::size_t size =
        table_.dictionary.size() + table_.fixed.size() + table_.variable.size();
    text_budget_ = std::min(size * text_expansion_max, data_table_bytes_max);
    return reader.done() ? Status() : damaged_table("dictionary");
  }

  void read_cell(ByteReader& fixed, Column& column) {
    const Type type = column.type();
    if (!is_variable_cell(type)) {
      read_slot(fixed, type, column);
    } else if (type == Type::bytes) {
      column.append_text(follow(fixed));
    } else if (type == Type::decimal) {
      read_decimal(fixed, column);
    } else if (is_array(type)) {
      read_array(fixed, column);
    } else if (const std::string_view cell = follow(fixed, 1, 4);
               type == Type::unknown || object_kind(cell) == ObjectKind::null) {
      column.append_null();
    } else {
      column.append_text(cell);
    }
  }

  void read_slot(ByteReader& reader, Type type, Column& column) {
    if (column.storage() != Storage::text) {
      read_scalar(reader, type, column);
      return;
    }
    const auto id = static_cast<std::uint32_t>(reader.int32());
    if (id < words_.size() && spend(text_budget_, words_[id].size())) {
      column.append_text(words_[id]);
    } else {
      reader.fail();
    }
  }

  void read_decimal(ByteReader& fixed, Column& column) {
    const Result<Decimal> decimal = Decimal::decode(follow(fixed));
    const std::string text = decimal ? decimal->to_string() : std::string();
    if (decimal && spend(text_budget_, text.size())) {
      column.append_text(text);
    } else {
      fixed.fail();
    }
  }

  void read_array(ByteReader& fixed, Column& column) {
    const Type type = element_type(column.type());
    ByteReader elements(follow(fixed, scalar_width(type)));
    while (!elements.rest().empty()) {
      read_slot(elements, type, column);
    }
    column.end_array();
    if (!elements.ok() || type == Type::bytes) {
      fixed.fail();
    }
  }

  Status read_null_bitmap(ByteReader& fixed, Column& column) {
    const std::string_view bytes = follow(fixed);
    if (bytes.empty()) {
      return {};
    }
    const auto rows = decode_bitmap(bytes, table_.rows);
    if (!rows || (!rows->empty() && rows->back() >= table_.rows)) {
      return damaged_table("null bitmaps");
    }
    for (const std::uint32_t row : *rows) {
      column.set_null(row);
    }
    return {};
  }

  /// The variable bytes that the next offset and length point at.
  std::string_view follow(ByteReader& fixed, std::size_t unit = 1, std::size_t extra = 0) {
    const std::size_t offset = static_cast<std::uint32_t>(fixed.int32());
    const std::size_t size = static_cast<std::uint32_t>(fixed.int32()) * unit + extra;
    if (offset + size > table_.variable.size() || !spend(variable_budget_, size)) {
      fixed.fail();
      return {};
    }
    return table_.variable.substr(offset, size);
  }

  static bool spend(std::size_t& budget, std::size_t size) {
    const bool fits = size <= budget;
    budget -= fits ? size : 0;
    return fits;
  }

  const TableSections& table_;
  std::vector<std::string_view> words_;
  std::size_t variable_budget_;
  std::size_t text_budget_ = 0;
};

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
    CUVEE_ASSIGN(table.has_null_bitmaps, CellReader(sections).read(*table.rows));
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
