#include <fmt/format.h>

#include <algorithm>

#include "broker/base/json_fields.h"
#include "fakes/controller/rest.h"
#include "fakes/controller/table_rules.h"

namespace cuvee::fakes {
namespace {

struct PostedSchema {
  Json json;
  Schema schema;
};

bool is_schema_key(std::string_view key) {
  return key == "schemaName" || key == "enableColumnBasedNullHandling" ||
         key == "primaryKeyColumns" || key == "timeFieldSpec" || key == "complexFieldSpecs" ||
         std::ranges::find(field_sections, key) != field_sections.end();
}

RestResult<PostedSchema> read_posted_schema(const HttpRequest& request) {
  CUVEE_ASSIGN(const std::string_view text, or_refuse(400, uploaded_content(request)));
  const std::string preface = fmt::format("Invalid schema config json string: {}. Reason: ", text);
  CUVEE_ASSIGN(Json json, or_refuse(400, parse_json(text, json_values_from_peer_max), preface));
  if (JsonFields(json).text("schemaName").empty()) {
    return RestError{400, "Invalid schema. Reason: 'schemaName' should not be null or empty"};
  }
  CUVEE_ASSIGN(Schema schema, or_refuse(400, schema_from_json(json), preface));
  CUVEE_TRY(or_refuse(400, check_required_schema_keys(json, schema),
                      fmt::format("Invalid schema: {}. Reason: ", schema.name)));
  CUVEE_ASSIGN(schema.name, or_refuse(500, qualified_name(request, schema.name)));
  return PostedSchema{std::move(json), std::move(schema)};
}

/// Stores a schema in Pinot's normal form, unless that would lose a setting for which a table must
/// later be refused.
SchemaRecord to_stored_schema(const PostedSchema& posted) {
  if (!unhonoured_schema_setting(posted.json)) {
    return {posted.schema.name, to_json_text(posted.schema)};
  }
  Json json = posted.json;
  json["schemaName"] = posted.schema.name;
  return {posted.schema.name, dump_json(json)};
}

RestStatus check_compatible(const Schema& old, const Schema& schema) {
  std::vector<std::string> missing;
  std::vector<std::string> changed;
  for (const Field& field : old.fields) {
    const Field* successor = schema.find(field.name);
    if (successor == nullptr) {
      missing.push_back(field.name);
    } else if (successor->type != field.type || successor->kind != field.kind) {
      changed.push_back(field.name);
    }
  }
  std::string details;
  if (!missing.empty()) {
    details += fmt::format("\n- Missing columns: [{}]", fmt::join(missing, ", "));
  }
  if (!changed.empty()) {
    details += fmt::format("\n- Incompatible field specifications: [{}]", fmt::join(changed, ", "));
  }
  if (!old.primary_key.empty() && old.primary_key != schema.primary_key) {
    details += "\n- Primary key columns changed";
  }
  if (details.empty()) {
    return {};
  }
  return RestError{400,
                   fmt::format("New schema: {} is not backward-compatible with the existing "
                               "schema.\n\nIncompatibility Details:{}\n\nforce=true overrides.",
                               schema.name, details)};
}

Task<RestReply> store_schema(Transaction& store, const HttpRequest& request, PostedSchema posted,
                             std::optional<std::string> stored) {
  const std::string& name = posted.schema.name;
  const auto record = decode_as<SchemaRecord>(stored.value_or(""));
  if (const auto old = parse_schema(record ? record->json : "");
      old && !flag_parameter(request, "force")) {
    CUVEE_CO_TRY(check_compatible(*old, posted.schema));
  }
  CUVEE_CO_ASSIGN(const auto tables, co_await existing_tables(store, name));
  for (const std::string& table : tables) {
    CUVEE_CO_ASSIGN(const auto config, co_await config_of(store, table));
    CUVEE_CO_TRY(or_refuse(400, check_table(config, posted.schema)));
    CUVEE_CO_TRY(or_refuse(400, check_schema_settings(posted.json, config)));
  }
  store.put(store.paths().schema(name), to_stored_schema(posted));
  co_return config_reply(name + " successfully added", posted.json, is_schema_key);
}

Task<RestReply> add_schema(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(PostedSchema posted, read_posted_schema(request));
  CUVEE_CO_ASSIGN(auto stored, co_await store.read(store.paths().schema(posted.schema.name)));
  if (stored && !flag_parameter(request, "override", true)) {
    co_return RestError{409, fmt::format("Schema: {} already exists", posted.schema.name)};
  }
  co_return co_await store_schema(store, request, std::move(posted), std::move(stored));
}

Task<RestReply> update_schema(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string name, table_in_path(request));
  CUVEE_CO_ASSIGN(PostedSchema posted, read_posted_schema(request));
  if (posted.schema.name != name) {
    co_return RestError{400, fmt::format("Schema name mismatch for uploaded schema, tried to add "
                                         "schema with name {} as {}",
                                         posted.schema.name, name)};
  }
  CUVEE_CO_ASSIGN(auto stored, co_await store.read(store.paths().schema(name)));
  if (!stored) {
    co_return RestError{404, "Failed to find schema " + name};
  }
  co_return co_await store_schema(store, request, std::move(posted), std::move(stored));
}

Task<RestReply> list_schemas(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const auto names,
                  co_await children_in(store, store.paths().schema(), database_in_header(request)));
  co_return json_reply(names);
}

Task<RestReply> show_schema(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string name, table_in_path(request));
  CUVEE_CO_ASSIGN(SchemaRecord schema, co_await store.get<SchemaRecord>(store.paths().schema(name),
                                                                        {404, "Schema not found"}));
  co_return json_response(200, std::move(schema.json));
}

/// A logical table that has no schema takes its reference table's.
Task<RestReply> show_schema_of_table(Transaction& store, const HttpRequest& request) {
  const ClusterPaths& paths = store.paths();
  CUVEE_CO_ASSIGN(const std::string name, table_in_path(request));
  std::string owner(raw_table_name(name));
  CUVEE_CO_ASSIGN(const bool has_own, co_await store.exists(paths.schema(owner)));
  if (!has_own) {
    CUVEE_CO_ASSIGN(const auto logical,
                    co_await store.find<LogicalTableConfig>(paths.logical_table(name)));
    if (logical) {
      owner = raw_table_name(logical->offline_reference.empty() ? logical->realtime_reference
                                                                : logical->offline_reference);
    }
  }
  CUVEE_CO_ASSIGN(SchemaRecord schema,
                  co_await store.get<SchemaRecord>(paths.schema(owner),
                                                   {404, "Schema not found for table: " + name}));
  co_return json_response(200, std::move(schema.json));
}

Task<RestReply> delete_schema(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string name, table_in_path(request));
  CUVEE_CO_ASSIGN(const bool exists, co_await store.exists(store.paths().schema(name)));
  if (!exists) {
    co_return RestError{404, fmt::format("Schema {} not found", name)};
  }
  CUVEE_CO_ASSIGN(const auto tables, co_await existing_tables(store, name));
  CUVEE_CO_ASSIGN(const bool is_logical, co_await store.exists(store.paths().logical_table(name)));
  if (!tables.empty() || is_logical) {
    co_return RestError{409,
                        fmt::format("Cannot delete schema {}, as it is associated with {}", name,
                                    is_logical ? "logical table" : "table " + tables.front())};
  }
  store.remove(store.paths().schema(name));
  co_return status_reply(fmt::format("Schema {} deleted", name));
}

}  // namespace

void add_schema_routes(RestApi& rest) {
  rest.add("GET", "/schemas", list_schemas);
  rest.add("POST", "/schemas", add_schema);
  rest.add("GET", "/schemas/{table}", show_schema);
  rest.add("PUT", "/schemas/{table}", update_schema);
  rest.add("DELETE", "/schemas/{table}", delete_schema);
  rest.add("GET", "/tables/{table}/schema", show_schema_of_table);
}

}  // namespace cuvee::fakes
