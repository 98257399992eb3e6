#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cuvee {

/// Pinot's column types.
enum class Type : std::uint8_t {
  int32,    ///< INT
  int64,    ///< LONG
  float32,  ///< FLOAT
  float64,  ///< DOUBLE
  decimal,  ///< BIG_DECIMAL
  boolean,
  timestamp,  ///< Milliseconds since 1970, shown in UTC.
  string,
  json,
  bytes,
  object,   ///< An aggregate's state: see object_state.h.
  unknown,  ///< The type of a bare NULL.
  int32_array,
  int64_array,
  float32_array,
  float64_array,
  boolean_array,
  timestamp_array,
  string_array,
  bytes_array,
};

/// How the scalars of a type, or the elements of an array, are held in memory.
enum class Storage : std::uint8_t {
  integer,  ///< INT, LONG, BOOLEAN (0 or 1), TIMESTAMP, and UNKNOWN (always null).
  real,     ///< FLOAT (a double that a float can hold) and DOUBLE.
  text,     ///< STRING, JSON, BYTES (raw), OBJECT, and BIG_DECIMAL (Decimal::to_string).
};

[[nodiscard]] constexpr bool is_array(Type type) { return type >= Type::int32_array; }
/// Whether the type is INT, LONG, FLOAT, DOUBLE or BIG_DECIMAL.
[[nodiscard]] constexpr bool is_numeric(Type type) { return type <= Type::decimal; }

/// A scalar type is its own element type.
[[nodiscard]] Type element_type(Type type);
/// Returns nothing for the types that have no arrays.
[[nodiscard]] std::optional<Type> array_type(Type element);
[[nodiscard]] Storage storage_of(Type type);

/// Pinot's name, such as "LONG" or "STRING_ARRAY".
[[nodiscard]] std::string_view to_string(Type type);
/// Reads one of Pinot's type names, in any case.
[[nodiscard]] std::optional<Type> parse_type(std::string_view name);

[[nodiscard]] inline bool is_character_type(Type type) {
  return type == Type::string || type == Type::json;
}
/// Whether it is INT or LONG.
[[nodiscard]] inline bool is_whole_type(Type type) {
  return type == Type::int32 || type == Type::int64;
}

}  // namespace cuvee
