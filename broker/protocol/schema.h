#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "broker/protocol/query_error.h"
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

/// A column whose values cuvee cannot hold: a MAP, or a type of a later Pinot.
struct UnsupportedField {
  std::string name;
  std::string type;  ///< Such as "UUID" or "multi-value BIG_DECIMAL".

  /// The 700 of a query that uses it.
  [[nodiscard]] QueryError refusal(std::string_view table) const;

  bool operator==(const UnsupportedField&) const = default;
};

struct Schema {
  std::string name;
  /// As declared. JSON groups them: dimensions, then metrics, then date-times.
  std::vector<Field> fields;
  bool column_based_null_handling = false;
  std::vector<std::string> primary_key = {};
  /// They are not among `fields`, so only the queries that use them need know of them.
  std::vector<UnsupportedField> unsupported = {};

  /// By its exact name; null if there is none.
  [[nodiscard]] const Field* find(std::string_view column) const;
  /// Prefers the exact name.
  [[nodiscard]] const Field* find_ignoring_case(std::string_view column) const;
  /// By its name in any case; null if there is none, or if one of `fields` has exactly that name.
  [[nodiscard]] const UnsupportedField* find_unsupported(std::string_view column) const;
  /// Whether segments remember which of this field's rows were null, given the table's
  /// nullHandlingEnabled.
  [[nodiscard]] bool keeps_nulls(const Field& field, bool table_null_handling) const {
    return column_based_null_handling ? !field.not_null : table_null_handling;
  }

  bool operator==(const Schema&) const = default;
};

/// Reads a schema that a user gives, as Pinot 1.5.1 does. Unknown keys are ignored. The error names
/// the field at fault: a repeated name, an unknown type, a default that does not fit.
[[nodiscard]] Result<Schema> schema_from_json(const nlohmann::json& json);
/// Reads a schema that a cluster has stored. That cluster may run a later Pinot, so a field of an
/// unknown type is no error, and goes among the unsupported.
[[nodiscard]] Result<Schema> parse_schema(std::string_view json_text);
/// One line, with keys in Pinot's order. It leaves out the unsupported fields.
[[nodiscard]] std::string to_json_text(const Schema& schema);

}  // namespace cuvee
