#include "broker/service/debug_http.h"

#include <fmt/core.h>

#include "broker/base/containers.h"
#include "broker/base/json.h"
#include "broker/http/http_router.h"
#include "broker/routing/assign.h"

namespace cuvee {
namespace {

void add_segments_by_server(const TableRoutes& routes, Json& servers) {
  for (const Assignment& assignment : assign_all(routes, {})) {
    for (std::string& segment : segments_of(routes, assignment)) {
      servers[routes.servers[assignment.server].id].push_back(std::move(segment));
    }
  }
}

}  // namespace

RoutingDebugger::RoutingDebugger(const EngineSettings& settings, FederationView federation,
                                 const HttpRequest& request, const Principal& caller)
    : settings_(settings),
      federation_(std::move(federation)),
      database_(request.header("Database").value_or("")),
      caller_(caller) {}

HttpResponse RoutingDebugger::routing_table(const std::string& table) const {
  CUVEE_ASSIGN(const std::vector<TableRoutesPtr> halves, find(table));
  Json tables;
  for (const TableRoutesPtr& routes : halves) {
    add_segments_by_server(*routes, tables[routes->table->name] = Json::object());
  }
  return json_response(200, dump_json(tables));
}

HttpResponse RoutingDebugger::routing_table_for_query(const std::string& sql) const {
  const QueryResult<Statement> statement = parse_statement(sql);
  if (!statement) {
    return error_response(400, statement.error().message);
  }
  const QueryResult<std::optional<std::string>> table = table_to_read(*statement);
  if (!table || !*table) {
    return error_response(400, "The query reads no table");
  }
  CUVEE_ASSIGN(const std::vector<TableRoutesPtr> halves, find(**table));
  Json servers = Json::object();
  for (const TableRoutesPtr& routes : halves) {
    add_segments_by_server(*routes, servers);
  }
  return json_response(200, dump_json(servers));
}

HttpResponse RoutingDebugger::time_boundary(const std::string& table) const {
  CUVEE_ASSIGN(const std::vector<TableRoutesPtr> halves, find(std::string(raw_table_name(table))));
  const std::optional<TimeBoundary> boundary =
      halves.size() > 1 ? time_boundary_of(*halves.front()) : std::nullopt;
  if (!boundary) {
    return error_response(404, "Cannot find time boundary for table: " + table);
  }
  return json_response(200, dump_json({{"timeColumn", boundary->column},
                                       {"timeValue", boundary->display(settings_.plan.zone)}}));
}

RoutingDebugger::Halves RoutingDebugger::find(const std::string& table) const {
  const ClusterView& local = federation_.local;
  const QueryResult<NamedTable> named = look_up_table(
      *local.snapshot,
      {.name = table, .header_database = database_, .name_case = settings_.name_case});
  if (!named) {
    return error_response(400, named.error().message);
  }
  if (!caller_.may_read(access_name(named->name, table))) {
    return error_response(403, fmt::format("Permission denied for table '{}'", table));
  }
  if (named->physical.empty() || !route_table(federation_, *named, settings_.assignment, false)) {
    return error_response(404, "Cannot find routing for table: " + table);
  }
  return transformed(named->physical, [&](const TableSnapshotPtr& half) {
    return local.cache->routes(local.snapshot, half);
  });
}

}  // namespace cuvee
