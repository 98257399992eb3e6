#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "broker/protocol/value.h"

namespace cuvee {

enum class FieldKind : std::uint8_t { dimension, metric, date_time };

struct Field {
  std::string name;
  /// An array type for a multi-value column.
  Type type = Type::string;
  FieldKind kind = FieldKind::dimension;
  /// A scalar of the element type, when the schema gives one.
  std::optional<Value> declared_default = {};
  bool not_null = false;
  /// Longer strings are cut when they are ingested. Pinot's default is 512.
  std::optional<int> max_length = {};
  /// Of a date-time field: "1:MILLISECONDS:EPOCH" and "1:HOURS", as written.
  std::string format = {};
  std::string granularity = {};

  /// What a null is stored as: the declared default or Pinot's, and of the field's own type, so an
  /// array of one element for a multi-value column.
  [[nodiscard]] Value default_null_value() const;

  bool operator==(const Field&) const = default;
};

struct Schema {
  std::string name;
  /// As declared. JSON groups them: dimensions, then metrics, then date-times.
  std::vector<Field> fields;
  bool column_based_null_handling = false;
  std::vector<std::string> primary_key = {};

  /// By its exact name; null if there is none.
  [[nodiscard]] const Field* find(std::string_view column) const;
  /// Prefers the exact name.
  [[nodiscard]] const Field* find_ignoring_case(std::string_view column) const;
  /// Whether segments remember which of this field's rows were null, given the table's
  /// nullHandlingEnabled.
  [[nodiscard]] bool keeps_nulls(const Field& field, bool table_null_handling) const {
    return column_based_null_handling ? !field.not_null : table_null_handling;
  }

  bool operator==(const Schema&) const = default;
};

/// Reads Pinot's schema JSON. Unknown keys are ignored, and so are complex (MAP) fields. The error
/// names the field at fault: a repeated name, an unknown type, a default that does not fit.
[[nodiscard]] Result<Schema> schema_from_json(const nlohmann::json& json);
[[nodiscard]] Result<Schema> parse_schema(std::string_view json_text);
/// One line, with keys in Pinot's order.
[[nodiscard]] std::string to_json_text(const Schema& schema);

}  // namespace cuvee
