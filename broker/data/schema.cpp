#include "broker/data/schema.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

#include "broker/base/error_prefix.h"
#include "broker/base/json.h"
#include "broker/base/json_fields.h"
#include "broker/base/text.h"
#include "broker/data/json_writer.h"

namespace cuvee {

namespace {

struct FieldGroup {
  FieldKind kind;
  const char* key;
  std::string_view name;
};

constexpr FieldGroup field_groups[] = {
    {FieldKind::dimension, "dimensionFieldSpecs", "DIMENSION"},
    {FieldKind::metric, "metricFieldSpecs", "METRIC"},
    {FieldKind::date_time, "dateTimeFieldSpecs", "DATE_TIME"},
};

enum class UnknownTypes : std::uint8_t { refuse, set_aside };

Value pinot_default_null(Type type, FieldKind kind) {
  const bool is_metric = kind == FieldKind::metric;
  switch (type) {
    case Type::int32:
      return Value::int32(is_metric ? 0 : std::numeric_limits<std::int32_t>::min());
    case Type::int64:
      return Value::int64(is_metric ? 0 : std::numeric_limits<std::int64_t>::min());
    case Type::float32:
    case Type::float64:
      return Value::real(type, is_metric ? 0 : -std::numeric_limits<double>::infinity());
    case Type::decimal:
      return Value::decimal(Decimal());
    case Type::string:
    case Type::json:
      return Value::text(type, "null");
    case Type::bytes:
    case Type::object:
      return Value::text(type, "");
    default:
      return Value::integer(type, 0);
  }
}

/// Pinot takes a scalar in any spelling, so "true" will do for true.
std::optional<std::string> schema_scalar(const Json& object, const char* key) {
  const auto found = object.find(key);
  if (found == object.end() || found->is_null()) {
    return std::nullopt;
  }
  return found->is_string() ? found->get<std::string>() : dump_json(*found);
}

Result<bool> schema_flag(const Json& object, const char* key, bool when_absent) {
  const std::optional<std::string> text = schema_scalar(object, key);
  if (text && !equals_ignoring_case(*text, "true") && !equals_ignoring_case(*text, "false")) {
    return invalid(fmt::format("'{}' is {}, but must be true or false", key, *text));
  }
  return text ? equals_ignoring_case(*text, "true") : when_absent;
}

Result<Type> read_field_type(const Json& json, FieldKind kind) {
  const std::string name = schema_scalar(json, "dataType").value_or("");
  const std::optional<Type> type = parse_type(name);
  if (!type || *type > Type::bytes) {
    return invalid(fmt::format(
        "'{}' is not a dataType: use INT, LONG, FLOAT, DOUBLE, BIG_DECIMAL, BOOLEAN, TIMESTAMP, "
        "STRING, JSON or BYTES",
        name));
  }
  if (kind == FieldKind::metric &&
      (type == Type::boolean || type == Type::timestamp || type == Type::json)) {
    return invalid(fmt::format("a metric cannot be {}", name));
  }
  CUVEE_ASSIGN(const bool is_single, schema_flag(json, "singleValueField", true));
  if (!is_single && !array_type(*type)) {
    return invalid(fmt::format("{} cannot be multi-value", name));
  }
  return is_single ? *type : *array_type(*type);
}

Status read_field_details(const Json& json, Field& field) {
  CUVEE_ASSIGN(field.type, read_field_type(json, field.kind));
  CUVEE_ASSIGN(field.not_null, schema_flag(json, "notNull", false));
  if (const auto text = schema_scalar(json, "defaultNullValue")) {
    CUVEE_ASSIGN(field.declared_default, parse_value(element_type(field.type), *text));
  }
  if (const auto text = schema_scalar(json, "maxLength")) {
    const std::int64_t length = JsonFields(json).integer("maxLength").value_or(-1);
    if (length < 0 || length > INT32_MAX) {
      return invalid(fmt::format("'maxLength' is {}, but must be a whole number", *text));
    }
    field.max_length = static_cast<int>(length);
  }
  if (schema_scalar(json, "maxLengthExceedStrategy") == "NO_ACTION" &&
      element_type(field.type) == Type::string) {
    field.max_length = INT32_MAX;
  }
  field.format = schema_scalar(json, "format").value_or("");
  field.granularity = schema_scalar(json, "granularity").value_or("");
  return {};
}

/// The name of the field's type, if it is not a type of Pinot 1.5.1's columns.
std::optional<std::string> unknown_type_of(const Json& json) {
  const std::string name = schema_scalar(json, "dataType").value_or("");
  const std::optional<Type> type = parse_type(name);
  const Result<bool> is_single = schema_flag(json, "singleValueField", true);
  if (name.empty() || !is_single ||
      (type && *type <= Type::bytes && (*is_single || array_type(*type)))) {
    return std::nullopt;
  }
  return (*is_single ? "" : "multi-value ") + name;
}

Status read_complex_fields(const Json& list, Schema& schema) {
  if (!list.is_array() && !list.is_null()) {
    return invalid("'complexFieldSpecs' must be a list");
  }
  for (const Json& json : list) {
    schema.unsupported.push_back({schema_scalar(json, "name").value_or(""),
                                  schema_scalar(json, "dataType").value_or("MAP")});
    if (schema.unsupported.back().name.empty()) {
      return invalid("a field of 'complexFieldSpecs' has no name");
    }
  }
  return {};
}

Status read_field_group(const Json& list, const FieldGroup& group, UnknownTypes unknown_types,
                        Schema& schema) {
  if (!list.is_array() && !list.is_null()) {
    return invalid(fmt::format("'{}' must be a list", group.key));
  }
  for (const Json& json : list) {
    Field field{.name = schema_scalar(json, "name").value_or(""), .kind = group.kind};
    if (field.name.empty()) {
      return invalid(fmt::format("a field of '{}' has no name", group.key));
    }
    if (std::optional<std::string> type = unknown_type_of(json);
        type && unknown_types == UnknownTypes::set_aside) {
      schema.unsupported.push_back({std::move(field.name), *std::move(type)});
      continue;
    }
    CUVEE_TRY(prefixed(read_field_details(json, field), "field '{}': ", field.name));
    schema.fields.push_back(std::move(field));
  }
  return {};
}

/// Converts a timeFieldSpec, in which old schemas declare their time column, to a date-time field.
Json modern_time_field(const Json& old) {
  const char* side = old.contains("outgoingGranularitySpec") ? "outgoingGranularitySpec"
                                                             : "incomingGranularitySpec";
  Json field = old.contains(side) && old[side].is_object() ? old[side] : Json::object();
  const std::string step = fmt::format("{}:{}", schema_scalar(field, "timeUnitSize").value_or("1"),
                                       schema_scalar(field, "timeType").value_or(""));
  field["granularity"] = step;
  field["format"] = step + ":" + schema_scalar(field, "timeFormat").value_or("EPOCH");
  return field;
}

void write_field_json(JsonWriter& out, const Field& field, const FieldGroup& group) {
  out.open('{');
  out.key("name").string(field.name);
  out.key("dataType").string(to_string(element_type(field.type)));
  out.key("fieldType").string(group.name);
  if (is_array(field.type)) {
    out.key("singleValueField").boolean(false);
  }
  if (field.max_length) {
    out.key("maxLength").number(*field.max_length);
  }
  if (const std::optional<Value>& value = field.declared_default) {
    out.key("defaultNullValue")
        .raw(to_json_text(value->type() == Type::timestamp ? Value::int64(value->as_integer())
                                                           : *value));
  }
  if (field.not_null) {
    out.key("notNull").boolean(true);
  }
  if (!field.format.empty()) {
    out.key("format").string(field.format);
  }
  if (!field.granularity.empty()) {
    out.key("granularity").string(field.granularity);
  }
  out.close('}');
}

Result<Schema> read_schema_json(const Json& json, UnknownTypes unknown_types) {
  if (!json.is_object()) {
    return invalid("a schema must be a JSON object");
  }
  Schema schema;
  schema.name = schema_scalar(json, "schemaName").value_or("");
  CUVEE_ASSIGN(schema.column_based_null_handling,
               schema_flag(json, "enableColumnBasedNullHandling", false));
  for (const FieldGroup& group : field_groups) {
    if (const auto list = json.find(group.key); list != json.end()) {
      CUVEE_TRY(read_field_group(*list, group, unknown_types, schema));
    }
  }
  if (const auto old = json.find("timeFieldSpec"); old != json.end() && !old->is_null()) {
    CUVEE_TRY(read_field_group(Json::array({modern_time_field(*old)}), field_groups[2],
                               unknown_types, schema));
  }
  if (const auto list = json.find("complexFieldSpecs"); list != json.end()) {
    CUVEE_TRY(read_complex_fields(*list, schema));
  }
  for (std::set<std::string_view> names; const Field& field : schema.fields) {
    if (!names.insert(field.name).second) {
      return invalid(fmt::format("field '{}' is declared twice", field.name));
    }
  }
  if (const auto columns = json.find("primaryKeyColumns"); columns != json.end()) {
    for (const Json& column : *columns) {
      if (!column.is_string()) {
        return invalid("'primaryKeyColumns' must be a list of names");
      }
      schema.primary_key.push_back(column.get<std::string>());
    }
  }
  return schema;
}

}  // namespace

QueryError UnsupportedField::refusal(std::string_view table) const {
  return named_error(
      ErrorCode::query_validation,
      fmt::format("Column '{}' of table '{}' has the type {}, which is not supported. "
                  "Queries that name only other columns are answered",
                  name, table, type));
}

Value Field::default_null_value() const {
  Value value = declared_default ? *declared_default : pinot_default_null(element_type(type), kind);
  return is_array(type) ? Value::array(type, {value}) : value;
}

const Field* Schema::find(std::string_view column) const {
  const auto found = std::ranges::find(fields, column, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

const Field* Schema::find_ignoring_case(std::string_view column) const {
  if (const Field* exact = find(column)) {
    return exact;
  }
  const auto found = std::ranges::find_if(
      fields, [column](const Field& field) { return equals_ignoring_case(field.name, column); });
  return found == fields.end() ? nullptr : &*found;
}

const UnsupportedField* Schema::find_unsupported(std::string_view column) const {
  const auto found = std::ranges::find_if(unsupported, [column](const UnsupportedField& field) {
    return equals_ignoring_case(field.name, column);
  });
  return found == unsupported.end() || find(column) != nullptr ? nullptr : &*found;
}

Result<Schema> schema_from_json(const Json& json) {
  return read_schema_json(json, UnknownTypes::refuse);
}

Result<Schema> parse_schema(std::string_view json_text) {
  CUVEE_ASSIGN(const Json json, parse_json(json_text, json_values_from_peer_max));
  return read_schema_json(json, UnknownTypes::set_aside);
}

std::string to_json_text(const Schema& schema) {
  JsonWriter out;
  out.open('{');
  out.key("schemaName").string(schema.name);
  out.key("enableColumnBasedNullHandling").boolean(schema.column_based_null_handling);
  for (const FieldGroup& group : field_groups) {
    if (std::ranges::find(schema.fields, group.kind, &Field::kind) == schema.fields.end()) {
      continue;
    }
    out.key(group.key).open('[');
    for (const Field& field : schema.fields) {
      if (field.kind == group.kind) {
        write_field_json(out, field, group);
      }
    }
    out.close(']');
  }
  if (!schema.primary_key.empty()) {
    out.key("primaryKeyColumns").strings(schema.primary_key);
  }
  out.close('}');
  return out.take();
}

}  // namespace cuvee
