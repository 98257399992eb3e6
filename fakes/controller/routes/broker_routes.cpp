#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "broker/base/containers.h"
#include "broker/base/text.h"
#include "broker/http/http_client.h"
#include "broker/wire/broker_response.h"
#include "fakes/controller/rest.h"

// The routes by which clients find brokers, and the console's route that forwards a query to one.

namespace cuvee::fakes {
namespace {

/// The broker keeps the query's own deadline. This limit is for a broker that hangs.
constexpr Duration forwarding_wait_max = 10min;

/// The registered brokers: the live ones if `state` is ONLINE, the others if it is OFFLINE, and
/// otherwise all.
Task<RestResult<std::vector<InstanceConfig>>> brokers_in_state(Transaction& store,
                                                               std::string state) {
  CUVEE_CO_ASSIGN(auto instances, co_await all_instances(store));
  CUVEE_CO_ASSIGN(const auto live, co_await store.children(store.paths().live_instance()));
  std::erase_if(instances, [&](const InstanceConfig& instance) {
    const bool is_live = std::ranges::binary_search(live, instance.id);
    return instance_type_of(instance.id) != InstanceType::broker ||
           equals_ignoring_case(state, is_live ? "OFFLINE" : "ONLINE");
  });
  co_return instances;
}

template <class Predicate>
Json broker_entries(const std::vector<InstanceConfig>& brokers, Predicate is_wanted) {
  Json entries = Json::array();
  for (const InstanceConfig& broker : brokers) {
    if (is_wanted(broker)) {
      entries.push_back({{"instanceName", broker.id},
                         {"host", broker.address.host},
                         {"port", broker.address.port},
                         {"grpcPort", -1}});
    }
  }
  return entries;
}

Json tenant_entries(const std::vector<InstanceConfig>& brokers, const std::string& tenant) {
  return broker_entries(
      brokers, [&](const InstanceConfig& broker) { return broker.has_tag(broker_tag(tenant)); });
}

Task<RestReply> list_brokers_by_table(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const auto brokers,
                  co_await brokers_in_state(store, request.parameter("state").value_or("")));
  CUVEE_CO_ASSIGN(const auto configs,
                  co_await store.find_all<TableConfig>(store.paths().table_config()));
  Json tables = Json::object();
  for (const TableConfig& config : configs) {
    if (database_of(config.name) == database_in_header(request)) {
      tables[raw_table_name(config.name)] = tenant_entries(brokers, config.broker_tenant);
    }
  }
  co_return json_reply(tables);
}

Task<RestReply> list_brokers_of_table(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const auto tables, co_await tables_in_path(store, request));
  CUVEE_CO_ASSIGN(const TableConfig config, co_await config_of(store, tables.front()));
  CUVEE_CO_ASSIGN(const auto brokers,
                  co_await brokers_in_state(store, request.parameter("state").value_or("")));
  co_return json_reply(tenant_entries(brokers, config.broker_tenant));
}

Task<RestReply> list_brokers_of_tenant(Transaction& store, const HttpRequest& request) {
  const std::string& tenant = request.path_value("tenant");
  CUVEE_CO_ASSIGN(const auto registered, co_await brokers_in_state(store, ""));
  if (tenant_entries(registered, tenant).empty()) {
    co_return RestError{404, fmt::format("Tenant '{}' not found.", tenant)};
  }
  CUVEE_CO_ASSIGN(const auto brokers,
                  co_await brokers_in_state(store, request.parameter("state").value_or("")));
  co_return json_reply(tenant_entries(brokers, tenant));
}

/// For each table and logical table, the brokers that the external view shows online.
Task<RestResult<Json>> online_brokers(Transaction& store) {
  CUVEE_CO_ASSIGN(const auto instances, co_await all_instances(store));
  CUVEE_CO_ASSIGN(const auto found,
                  co_await store.find<ResourceState>(store.paths().external_view(broker_resource)));
  const ResourceState view = found.value_or(ResourceState{});
  Json tables = Json::object();
  for (const auto& partition : view.partitions) {
    tables[partition.first] = broker_entries(instances, [&](const InstanceConfig& broker) {
      return is_serving(view.state_of(partition.first, broker.id));
    });
  }
  co_return tables;
}

Task<RestReply> list_live_brokers(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(Json tables, co_await online_brokers(store));
  std::erase_if(tables.get_ref<Json::object_t&>(), [&](const auto& table) {
    return database_of(table.first) != database_in_header(request);
  });
  co_return json_reply(tables);
}

Task<RestReply> list_live_brokers_of_table(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string name, table_in_path(request));
  CUVEE_CO_ASSIGN(const auto tables, co_await existing_tables(store, name));
  if (tables.empty()) {
    co_return RestError{404, fmt::format("Table={} not found", name)};
  }
  CUVEE_CO_ASSIGN(Json online, co_await online_brokers(store));
  const auto id_of = [](const Json& broker) { return broker["instanceName"]; };
  co_return json_reply(transformed(online[tables.front()], id_of));
}

HttpResponse console_error(ErrorCode code, std::string_view detail) {
  return json_response(200, to_json_text(BrokerResponse{.errors = {named_error(code, detail)}}));
}

Result<HttpRequest> to_broker_request(const HttpRequest& request) {
  HttpRequest forwarded{.method = "POST", .target = "/query/sql", .body = request.body};
  if (request.method == "POST") {
    CUVEE_TRY(parse_json(request.body, json_values_from_peer_max));
  } else {
    Json body = Json::object();
    for (const char* key : {"sql", "queryOptions", "trace"}) {
      if (const std::optional<std::string> value = request.parameter(key)) {
        body[key] = *value;
      }
    }
    forwarded.body = dump_json(body);
  }
  static const std::set<std::string> of_one_hop = {
      "connection", "content-length", "content-type", "expect", "host", "transfer-encoding"};
  std::ranges::copy_if(
      request.headers, std::back_inserter(forwarded.headers),
      [](const auto& header) { return !of_one_hop.contains(to_lower(header.first)); });
  forwarded.headers.emplace_back("Content-Type", "application/json");
  return forwarded;
}

/// The controller parses no SQL, so it finds the table's tenant by trial: a broker of another
/// tenant answers 410.
Task<RestReply> forward_query(Transaction& store, const HttpRequest& request) {
  ControllerContext& context = store.context();
  const Result<HttpRequest> forwarded = to_broker_request(request);
  if (!forwarded) {
    co_return console_error(ErrorCode::json_parsing, forwarded.error().message);
  }
  CUVEE_CO_ASSIGN(const auto brokers, co_await brokers_in_state(store, "ONLINE"));
  HttpResponse answer =
      console_error(ErrorCode::broker_instance_missing, "No online broker found for query");
  const Instant deadline = context.runtime.now() + forwarding_wait_max;
  const std::size_t first = context.random.below(std::max<std::size_t>(brokers.size(), 1));
  for (std::size_t tried = 0; tried < brokers.size(); ++tried) {
    const InstanceConfig& broker = brokers[(first + tried) % brokers.size()];
    auto response = co_await http_call(context.runtime, broker.address, *forwarded, deadline);
    if (response) {
      answer = json_response(response->status, std::move(response->body));
      if (response->header("X-Pinot-Error-Code") != "410") {
        break;
      }
    } else if (response.error().kind != Failure::refused) {
      co_return console_error(ErrorCode::internal, fmt::format("{} did not answer: {}", broker.id,
                                                               response.error().message));
    }
  }
  co_return answer;
}

}  // namespace

void add_broker_routes(RestApi& rest) {
  rest.add("GET", "/v2/brokers/tables", list_brokers_by_table);
  rest.add("GET", "/v2/brokers/tables/{table}", list_brokers_of_table);
  rest.add("GET", "/v2/brokers/tenants/{tenant}", list_brokers_of_tenant);
  rest.add("GET", "/tables/livebrokers", list_live_brokers);
  rest.add("GET", "/tables/{table}/livebrokers", list_live_brokers_of_table);
  rest.add("GET", "/sql", forward_query);
  rest.add("POST", "/sql", forward_query);
}

}  // namespace cuvee::fakes
