#include "fakes/controller/rest.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "broker/base/text.h"
#include "fakes/controller/assignment.h"
#include "fakes/controller/table_rules.h"

namespace cuvee::fakes {

RestApi::RestApi(ControllerContext& context) : context_(context) {
  for (const auto add_routes :
       {add_application_routes, add_broker_routes, add_cancel_routes, add_cluster_routes,
        add_database_routes, add_lineage_routes, add_logical_table_routes, add_rebalance_routes,
        add_schema_routes, add_segment_routes, add_table_routes, add_tag_routes,
        add_upload_routes}) {
    add_routes(*this);
  }
}

void RestApi::add(std::string method, std::string pattern, Handler handler) {
  router_.add(std::move(method), std::move(pattern),
              HttpHandler([this, handler](HttpRequest request) {
                return answer(handler, std::move(request));
              }));
}

Task<HttpResponse> RestApi::answer(Handler handler, HttpRequest request) {
  RestReply reply =
      co_await transact(context_, [&](Transaction& store) { return handler(store, request); });
  co_return reply ? *std::move(reply) : error_response(reply.error().status, reply.error().message);
}

HttpResponse json_reply(const Json& body) { return json_response(200, dump_json(body)); }

HttpResponse status_reply(const std::string& text) { return json_reply({{"status", text}}); }

HttpResponse config_reply(const std::string& text, const Json& posted,
                          bool (*is_known)(std::string_view)) {
  Json unknown = Json::object();
  for (const auto& [key, value] : posted.items()) {
    if (!is_known(key)) {
      unknown["/" + key] = value;
    }
  }
  return json_reply({{"unrecognizedProperties", unknown}, {"status", text}});
}

bool flag_parameter(const HttpRequest& request, std::string_view name, bool when_absent) {
  const std::optional<std::string> value = request.parameter(name);
  return value ? equals_ignoring_case(*value, "true") : when_absent;
}

RestResult<std::optional<TableType>> type_parameter(const HttpRequest& request,
                                                    std::string_view name) {
  const std::string text = request.parameter(name).value_or("");
  const std::optional<TableType> type = parse_table_type(text);
  if (!type && !text.empty()) {
    return RestError{400, "Illegal table type: " + text};
  }
  return type;
}

RestResult<bool> state_parameter(const HttpRequest& request) {
  const std::string state = to_lower(request.parameter("state").value_or(""));
  if (state != "enable" && state != "disable") {
    return RestError{400, fmt::format("Unknown state '{}': use enable or disable", state)};
  }
  return state == "enable";
}

Result<std::string> qualified_name(const HttpRequest& request, std::string_view name) {
  CUVEE_ASSIGN(std::string qualified,
               qualify_table_name(name, request.header("database").value_or("")));
  CUVEE_TRY(check_name("table", raw_table_name(qualified)));
  return qualified;
}

RestResult<std::string> table_in_path(const HttpRequest& request) {
  return or_refuse(500, qualified_name(request, request.path_value("table")));
}

RestResult<std::string> typed_table_in_path(const HttpRequest& request) {
  CUVEE_ASSIGN(std::string name, table_in_path(request));
  CUVEE_ASSIGN(const std::optional<TableType> type, type_parameter(request));
  if (table_type_of(name)) {
    return name;
  }
  if (!type) {
    return RestError{400, "Illegal table type: null"};
  }
  return with_table_type(name, *type);
}

std::string database_in_header(const HttpRequest& request) {
  const auto own = qualify_table_name("t", request.header("database").value_or(""));
  return std::string(own ? database_of(*own) : "");
}

Task<RestResult<std::vector<std::string>>> children_in(Transaction& store, std::string parent,
                                                       std::string database) {
  CUVEE_CO_ASSIGN(auto names, co_await store.children(std::move(parent)));
  std::erase_if(names, [&](const std::string& name) { return database_of(name) != database; });
  co_return names;
}

Task<RestResult<std::vector<std::string>>> existing_tables(Transaction& store, std::string name,
                                                           std::optional<TableType> type) {
  std::vector<std::string> tables;
  for (const TableType candidate : {TableType::offline, TableType::realtime}) {
    if (table_type_of(name).value_or(candidate) == candidate &&
        type.value_or(candidate) == candidate) {
      std::string table = with_table_type(name, candidate);
      CUVEE_CO_ASSIGN(const bool exists, co_await store.exists(store.paths().table_config(table)));
      if (exists) {
        tables.push_back(std::move(table));
      }
    }
  }
  co_return tables;
}

Task<RestResult<std::vector<std::string>>> tables_in_path(Transaction& store,
                                                          const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string name, table_in_path(request));
  CUVEE_CO_ASSIGN(const auto type, type_parameter(request));
  CUVEE_CO_ASSIGN(auto tables, co_await existing_tables(store, name, type));
  if (tables.empty()) {
    co_return table_not_found(name);
  }
  co_return tables;
}

Task<RestResult<InstanceConfig>> instance_in_path(Transaction& store, const HttpRequest& request) {
  const std::string& id = request.path_value("instance");
  CUVEE_CO_TRY(or_refuse(400, check_name("instance", id)));
  co_return co_await store.get<InstanceConfig>(store.paths().instance_config(id),
                                               {404, fmt::format("Instance {} not found", id)});
}

RestError table_not_found(std::string_view name) {
  return {404, fmt::format("Table '{}' not found.", name)};
}

Task<RestResult<TableConfig>> config_of(Transaction& store, std::string table) {
  return store.get<TableConfig>(store.paths().table_config(table), table_not_found(table));
}

Task<RestResult<DatabaseConfig>> database_config_of(Transaction& store, std::string database) {
  CUVEE_CO_ASSIGN(const auto found,
                  co_await store.find<DatabaseConfig>(store.paths().database_config(database)));
  co_return DatabaseConfig{std::move(database), found ? found->quota : Quota{}};
}

Task<RestResult<StringMap>> cluster_config_of(Transaction& store) {
  CUVEE_CO_ASSIGN(const auto bytes, co_await store.read(store.paths().cluster_config()));
  CUVEE_CO_ASSIGN(Record config, or_refuse(500, decode_record(bytes.value_or("{}"))));
  co_return std::move(config.simple_fields);
}

Task<RestResult<std::vector<InstanceConfig>>> all_instances(Transaction& store) {
  return store.find_all<InstanceConfig>(store.paths().instance_config());
}

Task<RestResult<ResourceState>> ideal_state_of(Transaction& store, std::string resource) {
  CUVEE_CO_ASSIGN(ResourceState ideal,
                  co_await store.get<ResourceState>(store.paths().ideal_state(resource),
                                                    table_not_found(resource)));
  ideal.resource = std::move(resource);
  co_return ideal;
}

Task<RestStatus> put_ideal_state(Transaction& store, ResourceState ideal) {
  std::string path = store.paths().ideal_state(ideal.resource);
  CUVEE_CO_ASSIGN(
      std::string bytes,
      or_refuse(503, co_await encode_off_loop(store.context().runtime, std::move(ideal))));
  store.write(std::move(path), std::move(bytes));
  co_return {};
}

Task<RestStatus> assign_brokers(Transaction& store, std::string table,
                                std::optional<Replicas> brokers) {
  CUVEE_CO_ASSIGN(auto ideal, co_await ideal_state_of(store, std::string(broker_resource)));
  ideal.partitions.erase(table);
  if (brokers) {
    ideal.partitions.emplace(std::move(table), std::move(*brokers));
  }
  co_return co_await put_ideal_state(store, std::move(ideal));
}

Task<RestStatus> remove_segments(Transaction& store, ResourceState& ideal,
                                 std::vector<std::string> segments) {
  CUVEE_CO_ASSIGN(const auto stored,
                  co_await store.children(store.paths().segment(ideal.resource)));
  std::ranges::sort(segments);
  for (const std::string& segment : segments) {
    forget_segment(ideal, segment);
  }
  for (const std::string& segment : stored) {
    if (std::ranges::binary_search(segments, segment)) {
      store.remove(store.paths().segment(ideal.resource, segment));
      store.after_commit([&blobs = store.context().disk.segments, table = ideal.resource, segment] {
        using Limits = std::numeric_limits<std::int64_t>;
        blobs.erase(blobs.lower_bound({table, segment, Limits::min()}),
                    blobs.upper_bound({table, segment, Limits::max()}));
      });
    }
  }
  co_return {};
}

Task<RestStatus> remove_table(Transaction& store, std::string table) {
  const ClusterPaths& paths = store.paths();
  ResourceState ideal = ResourceState::create(table, 0);
  CUVEE_CO_ASSIGN(auto segments, co_await store.children(paths.segment(table)));
  CUVEE_CO_TRY(co_await remove_segments(store, ideal, std::move(segments)));
  for (const std::string& path : {paths.ideal_state(table), paths.segment(table),
                                  paths.lineage(table), paths.table_config(table)}) {
    CUVEE_CO_ASSIGN(const bool exists, co_await store.exists(path));
    if (exists) {
      store.remove(path);
    }
  }
  co_return {};
}

std::string random_uuid(Random& random) {
  const std::uint64_t high = random.next();
  const std::uint64_t low = random.next();
  return fmt::format("{:08x}-{:04x}-4{:03x}-a{:03x}-{:012x}", high >> 32, (high >> 16) & 0xffff,
                     high & 0xfff, low >> 52, low & 0xffff'ffff'ffff);
}

}  // namespace cuvee::fakes
