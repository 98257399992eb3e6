#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "broker/data/query_error.h"
#include "broker/data/value.h"

namespace cuvee {

enum class FieldKind : std::uint8_t { dimension, metric, date_time };

struct Field {
  std::string name;
  /// A multi-value column has an array type.
  Type type = Type::string;
  FieldKind kind = FieldKind::dimension;
  /// The schema's defaultNullValue, if it gives one, as a scalar of the element type.
  std::optional<Value> declared_default = {};
  bool not_null = false;
  /// Longer strings are cut when they are ingested. Pinot's default is 512.
  std::optional<int> max_length = {};
  /// A date-time field's format and granularity as written, such as "1:MILLISECONDS:EPOCH" and
  /// "1:HOURS".
  std::string format = {};
  std::string granularity = {};

  /// The value that is stored in place of a null: the declared default, or else Pinot's. It has the
  /// field's own type, so for a multi-value column it is an array of one element.
  [[nodiscard]] Value default_null_value() const;

  bool operator==(const Field&) const = default;
};

/// A column whose values cuvee cannot hold: a MAP, or a type of a later Pinot.
struct UnsupportedField {
  std::string name;
  std::string type;  ///< Such as "UUID" or "multi-value BIG_DECIMAL".

  /// The error 700 for a query that uses this column.
  [[nodiscard]] QueryError refusal(std::string_view table) const;

  bool operator==(const UnsupportedField&) const = default;
};

/// A table's columns with their types and defaults, as Pinot's schema declares them. Both halves of
/// a hybrid table share one schema.
struct Schema {
  std::string name;
  /// The fields in their declared order. In JSON that is dimensions, then metrics, then date-times.
  std::vector<Field> fields;
  bool column_based_null_handling = false;
  std::vector<std::string> primary_key = {};
  /// Unsupported columns are kept apart from `fields`, so that only the queries that use them are
  /// affected.
  std::vector<UnsupportedField> unsupported = {};

  /// Finds a field by its exact name. Returns null if there is none.
  [[nodiscard]] const Field* find(std::string_view column) const;
  /// Finds a field by its name in any case, and prefers an exact match.
  [[nodiscard]] const Field* find_ignoring_case(std::string_view column) const;
  /// Finds an unsupported column by its name in any case. Returns null if there is none, or if one
  /// of `fields` has exactly that name.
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
/// Writes the schema on one line, with keys in Pinot's order. Unsupported fields are left out.
[[nodiscard]] std::string to_json_text(const Schema& schema);

}  // namespace cuvee
