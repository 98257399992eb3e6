#pragma once

#include "broker/base/big_endian.h"
#include "broker/data/column.h"

// Writes and reads a column's slot as Java does: 4 or 8 bytes for a number, and a length before
// text.

namespace cuvee {

/// The bytes that a number of this scalar type takes. For text it is 4, the size of its length.
[[nodiscard]] constexpr std::size_t scalar_width(Type type) {
  return type == Type::int64 || type == Type::timestamp || type == Type::float64 ? 8 : 4;
}

/// `type` is the column's element type.
[[gnu::always_inline]] inline void write_scalar(ByteWriter& writer, Type type, const Column& column,
                                                std::size_t slot) {
  if (column.storage() == Storage::text) {
    writer.text(column.text(slot));
  } else if (type == Type::float32) {
    writer.float32(static_cast<float>(column.real(slot)));
  } else if (type == Type::float64) {
    writer.float64(column.real(slot));
  } else if (scalar_width(type) == 8) {
    writer.int64(column.integer(slot));
  } else {
    writer.int32(static_cast<std::int32_t>(column.integer(slot)));
  }
}

[[nodiscard]] inline double read_real(ByteReader& reader, Type type) {
  return type == Type::float32 ? reader.float32() : reader.float64();
}

[[nodiscard]] inline std::int64_t read_integer(ByteReader& reader, Type type) {
  if (type == Type::boolean) {
    return reader.int32() == 1 ? 1 : 0;
  }
  return scalar_width(type) == 8 ? reader.int64() : reader.int32();
}

[[gnu::always_inline]] inline void read_scalar(ByteReader& reader, Type type, Column& column) {
  if (column.storage() == Storage::text) {
    column.append_text(reader.text());
  } else if (column.storage() == Storage::real) {
    column.append_real(read_real(reader, type));
  } else {
    column.append_integer(read_integer(reader, type));
  }
}

}  // namespace cuvee
