#include "sim/format/readers/table_reader.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "broker/base/text.h"
#include "broker/base/utf8.h"
#include "sim/faults/words.h"
#include "sim/format/readers/fields.h"

namespace cuvee::sim {
namespace {

constexpr int segments_max = 1'000'000;
constexpr std::size_t declared_columns_max = 10'000;

/// Reads `[database.]table[_TYPE]`, and gives it as ZooKeeper has it, without `default.`.
Read<std::string> as_table_name(const Yaml& value) {
  CUVEE_ASSIGN(const std::string text, as_text(value));
  const bool is_word = std::ranges::all_of(text, [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '_' || letter == '-' || letter == '.';
  });
  if (!is_word || text.starts_with('.') || without_database(raw_table_name(text)).empty()) {
    return value.mistake(fmt::format(
        "'{}' is not a table's name, such as sales, shop.sales or sales_REALTIME", text));
  }
  return located(value, qualify_table_name(text, ""));
}

bool names_a_file(const Yaml& value) {
  return value.kind != Yaml::Kind::map && !trim(value.text).starts_with('{');
}

/// Gives an error the place of the value, and also the file's name if the JSON is in a file.
template <class T>
Read<T> in_pinot_json(const Yaml& value, Result<T> result) {
  if (!result && names_a_file(value)) {
    return value.mistake(fmt::format("{}: {}", value.as_path(), result.error().message));
  }
  return located(value, std::move(result));
}

/// Reads JSON that is given as a map, as text, or by the path of a file.
Read<Json> as_pinot_json(const Yaml& value) {
  if (value.kind == Yaml::Kind::map) {
    return to_json(value);
  }
  std::string text = value.text;
  if (names_a_file(value)) {
    CUVEE_ASSIGN(text, as_file_content(value));
  }
  Result<Json> json = parse_json(without_byte_order_mark(text, text));
  if (json && !json->is_object()) {
    json = invalid("expected a JSON object");
  }
  return in_pinot_json(value, std::move(json));
}

Read<Schema> read_columns(const Yaml& columns) {
  CUVEE_TRY(check_map(columns, "'columns'"));
  if (columns.keys.size() > declared_columns_max) {
    return columns.mistake(fmt::format("a table has at most {} columns", declared_columns_max));
  }
  Schema schema;
  std::map<std::string, std::string_view> spellings;
  for (std::size_t index = 0; index < columns.keys.size(); ++index) {
    const Yaml& name = columns.keys[index];
    const Type type = parse_type(columns.items[index].text).value_or(Type::unknown);
    if (!is_column_type(type)) {
      return unknown_type(columns.items[index]);
    }
    if (name.text.empty() || name.text.starts_with('$')) {
      return name.mistake("a column's name cannot be empty, or begin with '$'");
    }
    if (const auto [other, is_new] = spellings.emplace(to_lower(name.text), name.text); !is_new) {
      return name.mistake(
          fmt::format("'{}' and '{}' differ only in case", other->second, name.text));
    }
    schema.fields.push_back({.name = name.text, .type = type});
  }
  return schema;
}

/// Pinot passes over keys that it does not know, but a misspelt section would lose its columns.
Status check_schema_sections(const Json& schema) {
  const std::vector<std::string> sections = {"dimensionFieldSpecs", "metricFieldSpecs",
                                             "dateTimeFieldSpecs", "timeFieldSpec",
                                             "complexFieldSpecs"};
  for (const auto& [key, value] : schema.items()) {
    const bool holds_fields = value.is_array() && !value.empty() && value[0].contains("dataType");
    if (holds_fields && std::ranges::count(sections, key) == 0) {
      return invalid(unknown("key", key, sections));
    }
  }
  return {};
}

Read<Schema> read_schema(const Yaml& name, const Yaml& table, Json& json) {
  CUVEE_ASSIGN(const Yaml* given, either_key(table, "columns", "schema"));
  if (given == nullptr) {
    return name.mistake(fmt::format("the table '{}' needs 'columns' or 'schema'", name.text));
  }
  Schema schema;
  if (given == table.find("columns")) {
    CUVEE_ASSIGN(schema, read_columns(*given));
  } else {
    CUVEE_ASSIGN(json, as_pinot_json(*given));
    json["schemaName"] = name.text;
    CUVEE_TRY(in_pinot_json(*given, check_schema_sections(json)));
    CUVEE_ASSIGN(schema, in_pinot_json(*given, schema_from_json(json)));
  }
  if (schema.fields.empty()) {
    return given->mistake("a table needs at least one column");
  }
  return schema;
}

/// Fills the config's gaps from the table's own keys. Where both give a setting, they must agree.
Read<> read_table_config(const Yaml& table, TableSpec& spec) {
  const Yaml& given = *table.find("table_config");
  CUVEE_ASSIGN(const Json overrides, as_pinot_json(given));
  Json json = TableConfig::minimal_json(spec.name, spec.replicas, spec.time_column);
  json.merge_patch(overrides);
  if (!overrides.contains("tableName")) {
    json["tableName"] = raw_table_name(spec.name);
  }
  CUVEE_ASSIGN(const TableConfig config, in_pinot_json(given, TableConfig::from_json(json)));
  if (config.name != spec.name && config.name != without_database(spec.name)) {
    return given.mistake(
        fmt::format("this config is of '{}', but the table is '{}'", config.name, spec.name));
  }
  if (const Yaml* key = table.find("replicas");
      key != nullptr && config.replication != spec.replicas) {
    return key->mistake(fmt::format("'table_config' asks for {} replicas", config.replication));
  }
  if (const Yaml* key = table.find("time_column");
      key != nullptr && config.time_column != spec.time_column) {
    return key->mistake(
        fmt::format("the time column of 'table_config' is '{}'", config.time_column));
  }
  spec.replicas = config.replication;
  spec.time_column = config.time_column;
  spec.table_config = config.json;
  spec.table_config["tableName"] = spec.name;
  return {};
}

Read<> settle_time_column(const Yaml& table, TableSpec& spec) {
  if (spec.time_column.empty()) {
    return {};
  }
  Yaml name = *table.find(table.find("time_column") != nullptr ? "time_column" : "table_config");
  name.text = spec.time_column;
  const auto field = std::ranges::find(spec.schema.fields, spec.time_column, &Field::name);
  if (field == spec.schema.fields.end()) {
    return unknown_column(name, spec.schema);
  }
  return field->kind == FieldKind::date_time ? Read<>() : located(name, make_date_time(*field));
}

Read<LogicalTableSpec::Member> read_member(const Yaml& value, std::string_view database) {
  LogicalTableSpec::Member member;
  const Yaml* name = &value;
  if (value.kind == Yaml::Kind::map) {
    CUVEE_TRY(check_keys(value, "a member", {"table", "multiCluster"}));
    CUVEE_TRY(read_key(value, "multiCluster", member.multi_cluster, as_flag));
    name = value.find("table");
    if (name == nullptr) {
      return value.mistake("a member needs 'table'");
    }
  }
  CUVEE_TRY(as_table_name(*name));
  const Result<std::string> qualified = qualify_table_name(name->text, database);
  if (!qualified) {
    return name->mistake(
        fmt::format("a member must be in its logical table's database, '{}'", database));
  }
  member.table = *qualified;
  return member;
}

}  // namespace

Read<TableSpec> read_table(const Yaml& name, const Yaml& table, int servers,
                           const ReaderHooks& hooks) {
  CUVEE_TRY(check_keys(table, "a table",
                       {"columns", "schema", "table_config", "time_column", "segments", "replicas",
                        "ingested", "rows", "file"}));
  TableSpec spec{.place = name.place()};
  CUVEE_ASSIGN(spec.name, as_table_name(name));
  spec.name = with_table_type(spec.name, table_type_of(spec.name).value_or(TableType::offline));
  CUVEE_ASSIGN(spec.schema, read_schema(name, table, spec.schema_json));
  spec.schema.name = raw_table_name(spec.name);
  CUVEE_TRY(read_key(table, "time_column", spec.time_column, as_text));
  CUVEE_TRY(read_key(table, "segments", spec.segments, as_int(1, segments_max)));
  CUVEE_TRY(read_key(table, "replicas", spec.replicas, as_int(1, 1000)));
  CUVEE_TRY(read_key(table, "ingested", spec.ingested, as_flag));
  if (table.find("table_config") != nullptr) {
    CUVEE_TRY(read_table_config(table, spec));
  }
  CUVEE_TRY(settle_time_column(table, spec));
  CUVEE_ASSIGN(const TableConfig config, located(name, config_of(spec)));
  CUVEE_ASSIGN(spec.rows, read_table_data(table, spec.schema, config, hooks));

  if (spec.replicas > servers) {
    const Yaml* key = table.find("replicas");
    return (key != nullptr ? *key : name)
        .mistake(fmt::format("{} replicas need as many servers, but the cluster has {}",
                             spec.replicas, servers));
  }
  if (spec.segments > 1 && static_cast<std::size_t>(spec.segments) > spec.rows.row_count()) {
    return table.find("segments")
        ->mistake(fmt::format("{} segments need as many rows, but the table has {}", spec.segments,
                              spec.rows.row_count()));
  }
  return spec;
}

Read<LogicalTableSpec> read_logical_table(const Yaml& name, const Yaml& members) {
  LogicalTableSpec spec{.place = name.place()};
  CUVEE_ASSIGN(spec.name, as_table_name(name));
  CUVEE_ASSIGN(const auto items, as_items(members));
  if (items.empty()) {
    return name.mistake("a logical table needs at least one member");
  }
  std::set<std::string> tables;
  for (const Yaml& item : items) {
    CUVEE_ASSIGN(auto member, read_member(item, database_of(spec.name)));
    if (!tables.insert(member.table).second) {
      return item.mistake(fmt::format("the member '{}' is given twice", member.table));
    }
    spec.members.push_back(std::move(member));
  }
  return spec;
}

}  // namespace cuvee::sim
