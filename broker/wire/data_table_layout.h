#pragma once

#include <cstdint>
#include <optional>

#include "broker/wire/data_table.h"
#include "broker/wire/wire_scalar.h"

// The layout of a DataTable on the wire, shared by its writer and its reader.

namespace cuvee {

inline constexpr std::int32_t data_table_version = 4;
inline constexpr std::size_t data_table_header_size = 52;

/// Whether a row holds only an offset and a length, which point into the variable section.
[[nodiscard]] constexpr bool is_variable_cell(Type type) {
  return is_array(type) || type == Type::bytes || type == Type::decimal || type == Type::object ||
         type == Type::unknown;
}

[[nodiscard]] constexpr std::size_t cell_width(Type type) {
  return is_variable_cell(type) ? 8 : scalar_width(type);
}

enum class MetadataForm : std::uint8_t { int64, int32, text, text_flag, byte_flag };

/// How a key's value is encoded. Values carry no tag, so a key of unknown form cannot even be
/// skipped.
[[nodiscard]] constexpr std::optional<MetadataForm> metadata_form(MetadataKey key) {
  // One letter for each id: long, int, string, "true" as a string, or byte. Retired ids keep their
  // forms.
  constexpr std::string_view letters = "ssllliiiilltlslilllliiiiiiiiiilsllstllbtssstt";
  const auto id = static_cast<std::size_t>(key);
  if (id >= letters.size()) {
    return std::nullopt;
  }
  return static_cast<MetadataForm>(std::string_view("listb").find(letters[id]));
}

}  // namespace cuvee
