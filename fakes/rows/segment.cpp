#include "fakes/rows/segment.h"

#include <zlib.h>

#include <algorithm>

#include "broker/wire/wire_scalar.h"

namespace cuvee {

namespace {

constexpr std::string_view segment_magic = "cuvee segment 1\n";
constexpr std::size_t usual_text_bytes = 16;

void write_segment_column(ByteWriter& writer, const Column& column) {
  const Type type = element_type(column.type());
  writer.count(column.size());
  for (std::size_t row = 0; row < column.size(); ++row) {
    writer.int8(column.is_null(row) ? 1 : 0);
    if (column.is_null(row)) {
      continue;
    }
    const Column::Range range = column.slots(row);
    if (is_array(column.type())) {
      writer.count(range.end - range.begin);
    }
    for (std::size_t slot = range.begin; slot < range.end; ++slot) {
      write_scalar(writer, type, column, slot);
    }
  }
}

Column read_segment_column(ByteReader& reader, Type column_type) {
  const Type type = element_type(column_type);
  Column column(column_type);
  const std::size_t rows = reader.count(1);
  column.reserve(rows);
  column.reserve_text(std::min(reader.rest().size(), rows * usual_text_bytes));
  for (std::size_t row = 0; row < rows && reader.ok(); ++row) {
    if (reader.int8() != 0) {
      column.append_null();
    } else if (is_array(column_type)) {
      for (std::size_t left = reader.count(4); left > 0; --left) {
        read_scalar(reader, type, column);
      }
      column.end_array();
    } else {
      read_scalar(reader, type, column);
      if (type == Type::decimal && !Decimal::parse(column.text(row))) {
        reader.fail();
      }
    }
  }
  return column;
}

void write_segment_field(ByteWriter& writer, const Field& field) {
  writer.text(field.name);
  writer.text(to_string(field.type));
  writer.int8(static_cast<std::uint8_t>(field.kind));
  writer.int8(field.not_null ? 1 : 0);
  writer.int32(field.max_length.value_or(-1));
  writer.text(field.format);
  writer.text(field.granularity);
  Column declared(element_type(field.type));
  declared.append(field.declared_default.value_or(Value()));
  write_segment_column(writer, declared);
}

Field read_segment_field(ByteReader& reader) {
  Field field;
  field.name = reader.text();
  field.type = parse_type(reader.text()).value_or(Type::unknown);
  field.kind = static_cast<FieldKind>(reader.int8());
  field.not_null = reader.int8() != 0;
  if (const std::int32_t length = reader.int32(); length >= 0) {
    field.max_length = length;
  }
  field.format = reader.text();
  field.granularity = reader.text();
  const Column declared = read_segment_column(reader, element_type(field.type));
  if (!reader.ok() || declared.size() != 1 || field.kind > FieldKind::date_time ||
      field.type == Type::unknown || field.type == Type::object) {
    reader.fail();
  } else if (!declared.is_null(0)) {
    field.declared_default = declared.value(0);
  }
  return field;
}

}  // namespace

std::string encode_segment(const Segment& segment) {
  const Schema& schema = segment.schema;
  CUVEE_ASSERT(schema.fields.size() == segment.rows.columns.size(), "each field has a column");
  ByteWriter writer;
  std::size_t size = 4096;
  for (const Column& column : segment.rows.columns) {
    size += column.byte_size() + column.size();
  }
  writer.reserve(size);
  writer.raw(segment_magic);
  writer.text(schema.name);
  writer.int8(schema.column_based_null_handling ? 1 : 0);
  writer.int8(segment.null_handling ? 1 : 0);
  writer.count(schema.primary_key.size());
  for (const std::string& column : schema.primary_key) {
    writer.text(column);
  }
  writer.count(schema.fields.size());
  for (std::size_t index = 0; index < schema.fields.size(); ++index) {
    write_segment_field(writer, schema.fields[index]);
    write_segment_column(writer, segment.rows.columns[index]);
  }
  return writer.take();
}

Result<Segment> decode_segment(std::string_view blob) {
  if (!blob.starts_with(segment_magic)) {
    return invalid("the bytes are not a segment in cuvee's format");
  }
  ByteReader reader(blob.substr(segment_magic.size()));
  Segment segment;
  Schema& schema = segment.schema;
  schema.name = reader.text();
  schema.column_based_null_handling = reader.int8() != 0;
  segment.null_handling = reader.int8() != 0;
  schema.primary_key.resize(reader.count(4));
  for (std::string& column : schema.primary_key) {
    column = reader.text();
  }
  for (std::size_t left = reader.count(1); left > 0 && reader.ok(); --left) {
    const Field& field = schema.fields.emplace_back(read_segment_field(reader));
    segment.rows.add(field.name, read_segment_column(reader, field.type));
    if (segment.rows.columns.back().size() != segment.rows.row_count()) {
      reader.fail();
    }
  }
  if (!reader.done()) {
    return invalid("the segment is damaged");
  }
  return segment;
}

std::int64_t segment_crc(std::string_view blob) {
  return static_cast<std::int64_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(blob.data()), blob.size()));
}

}  // namespace cuvee
