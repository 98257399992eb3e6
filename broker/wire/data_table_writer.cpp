#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>

#include "broker/base/containers.h"
#include "broker/wire/bitmap.h"
#include "broker/wire/data_table_layout.h"
#include "broker/wire/object_state.h"

namespace cuvee {

namespace {

/// Fills the three sections that hold cells, in the order in which Pinot does.
class CellWriter {
 public:
  void write_rows(const Batch& batch) {
    const std::size_t width =
        total_of(batch.columns, [](const Column& column) { return cell_width(column.type()); });
    const std::size_t rows = batch.row_count();
    fixed.reserve(rows * width);
    ids_.reserve(std::ranges::count(batch.columns, Type::string, &Column::type) > 0 ? rows : 0);
    for (std::size_t row = 0; row < rows; ++row) {
      for (const Column& column : batch.columns) {
        write_cell(column, row);
      }
    }
  }

  void write_null_bitmap(const Column& column) {
    std::vector<std::uint32_t> rows;
    // An OBJECT cell encodes its own null, so it needs no bitmap.
    if (column.has_nulls() && column.type() != Type::object) {
      for (std::uint32_t row = 0; row < column.size(); ++row) {
        if (column.is_null(row)) {
          rows.push_back(row);
        }
      }
    }
    write_variable(rows.empty() ? std::string() : encode_bitmap(rows));
  }

  [[nodiscard]] std::string dictionary_section() const {
    ByteWriter section;
    section.count(ids_.size());
    section.raw(words_.view());
    return section.take();
  }

  ByteWriter fixed;
  ByteWriter variable;

 private:
  void write_cell(const Column& column, std::size_t row) {
    const Type type = column.type();
    if (!is_variable_cell(type)) {
      write_slot(fixed, type, column, row);
    } else if (type == Type::bytes) {
      write_variable(column.text(row));
    } else if (type == Type::decimal) {
      write_variable(column.decimal(row).encode());
    } else if (is_array(type)) {
      const Column::Range range = column.slots(row);
      point_ahead(range.end - range.begin);
      for (std::size_t slot = range.begin; slot < range.end; ++slot) {
        write_slot(variable, element_type(type), column, slot);
      }
    } else if (type == Type::unknown || column.is_null(row) ||
               object_kind(column.text(row)) == ObjectKind::null) {
      point_ahead(0);
      variable.int32(static_cast<std::int32_t>(ObjectKind::null));
    } else {
      point_ahead(column.text(row).size() - 4);  // The length leaves out the kind.
      variable.raw(column.text(row));
    }
  }

  void write_slot(ByteWriter& section, Type type, const Column& column, std::size_t slot) {
    if (column.storage() != Storage::text) {
      write_scalar(section, type, column, slot);
      return;
    }
    const auto [entry, is_new] = ids_.try_emplace(column.text(slot), ids_.size());
    if (is_new) {
      words_.text(entry->first);
    }
    section.count(entry->second);
  }

  void point_ahead(std::size_t length) {
    fixed.count(variable.size());
    fixed.count(length);
  }

  void write_variable(std::string_view bytes) {
    point_ahead(bytes.size());
    variable.raw(bytes);
  }

  boost::unordered_flat_map<std::string_view, std::size_t, std::hash<std::string_view>> ids_;
  ByteWriter words_;
};

std::string errors_section(const std::vector<QueryError>& errors) {
  ByteWriter section;
  section.count(errors.size());
  for (const QueryError& error : errors) {
    section.int32(to_number(error.code));
    section.text(error.message);
  }
  return section.take();
}

std::string schema_section(const Batch& batch) {
  ByteWriter section;
  section.count(batch.columns.size());
  for (const std::string& name : batch.names) {
    section.text(name);
  }
  for (const Column& column : batch.columns) {
    section.text(to_string(column.type()));
  }
  return section.take();
}

std::string metadata_section(const Metadata& metadata) {
  ByteWriter section;
  section.count(metadata.numbers.size() + metadata.texts.size());
  for (const auto& [key, number] : metadata.numbers) {
    section.int32(static_cast<std::int32_t>(key));
    const std::optional<MetadataForm> form = metadata_form(key);
    if (form == MetadataForm::int64) {
      section.int64(number);
    } else if (form == MetadataForm::int32) {
      section.int32(static_cast<std::int32_t>(number));
    } else if (form == MetadataForm::text_flag) {
      section.text(number != 0 ? "true" : "false");
    } else {
      CUVEE_ASSERT(form == MetadataForm::byte_flag, "a number's key is that of a number");
      section.int8(number != 0 ? 1 : 0);
    }
  }
  for (const auto& [key, text] : metadata.texts) {
    CUVEE_ASSERT(metadata_form(key) == MetadataForm::text, "a text's key is that of a text");
    section.int32(static_cast<std::int32_t>(key));
    section.text(text);
  }
  return section.take();
}

Status write_cells(CellWriter& cells, const Batch& batch, bool always_null_bitmaps) {
  bool needs_bitmaps = always_null_bitmaps;
  for (std::size_t index = 0; index < batch.columns.size(); ++index) {
    const Column& column = batch.columns[index];
    if (column.type() == Type::bytes_array && batch.row_count() > 0) {
      return invalid(fmt::format("a reply cannot hold the BYTES_ARRAY {}", batch.names[index]));
    }
    needs_bitmaps |=
        column.has_nulls() && column.type() != Type::object && column.type() != Type::unknown;
  }
  cells.write_rows(batch);
  if (needs_bitmaps) {
    for (const Column& column : batch.columns) {
      cells.write_null_bitmap(column);
    }
  }
  return {};
}

}  // namespace

Result<std::string> encode_data_table(const DataTable& table) {
  CellWriter cells;
  std::string dictionary;
  std::string schema;
  if (table.rows) {
    CUVEE_TRY(write_cells(cells, *table.rows, table.has_null_bitmaps));
    dictionary = cells.dictionary_section();
    schema = schema_section(*table.rows);
  }
  const std::string errors = errors_section(table.errors);
  const std::string metadata = metadata_section(table.metadata);
  const std::string_view sections[] = {errors, dictionary, schema, cells.fixed.view(),
                                       cells.variable.view()};

  ByteWriter writer;
  writer.int32(data_table_version);
  writer.count(table.rows ? table.rows->row_count() : 0);
  writer.count(table.rows ? table.rows->columns.size() : 0);
  std::size_t offset = data_table_header_size;
  for (const std::string_view section : sections) {
    writer.count(offset);
    writer.count(section.size());
    offset += section.size();
  }
  const std::size_t size = offset + 4 + metadata.size();
  if (size > data_table_bytes_max) {
    return Error{Failure::too_large, fmt::format("a reply of {} bytes is too large", size)};
  }
  writer.reserve(size);
  for (const std::string_view section : sections) {
    writer.raw(section);
  }
  writer.text(metadata);
  return writer.take();
}

}  // namespace cuvee
