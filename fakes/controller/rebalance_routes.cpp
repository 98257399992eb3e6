#include <fmt/core.h>

#include <algorithm>

#include "broker/protocol/text.h"
#include "fakes/controller/assignment.h"
#include "fakes/controller/rebalance_summary.h"
#include "fakes/controller/rest.h"

namespace cuvee::fakes {
namespace {

/// Pinot has neither parameter: there one edits the table's config, and the servers' tags.
Result<TableConfig> with_replicas_parameter(const HttpRequest& request, TableConfig config) {
  if (const std::optional<std::string> replicas = request.parameter("replicas")) {
    config.json["segmentsConfig"]["replication"] = *replicas;
    return TableConfig::from_json(std::move(config.json));
  }
  return config;
}

Result<std::vector<std::string>> target_servers(const HttpRequest& request,
                                                const TableConfig& config,
                                                const std::vector<InstanceConfig>& instances,
                                                const std::vector<std::string>& order) {
  std::vector<std::string> named = split(request.parameter("servers").value_or(""), ',');
  if (named.empty()) {
    return servers_for(config, instances, order);
  }
  const std::vector<std::string> tenant = tagged_instances(instances, config.server_tag);
  for (const std::string& id : named) {
    if (std::ranges::count(tenant, id) != 1 || std::ranges::count(named, id) != 1) {
      return invalid(fmt::format("'{}' must be named once, and be a server with tag {}", id,
                                 config.server_tag));
    }
  }
  if (std::cmp_less(named.size(), config.replication)) {
    return invalid(fmt::format("{} servers cannot hold the {} replicas of table {}", named.size(),
                               config.replication, config.name));
  }
  return named;
}

Task<Reply> rebalance_table(Transaction& store, const HttpRequest& request) {
  ControllerContext& context = store.context();
  const ClusterPaths& paths = store.paths();
  CUVEE_CO_ASSIGN(const std::string table, typed_table_in_path(request));
  CUVEE_CO_ASSIGN(
      const TableConfig stored,
      co_await store.get<TableConfig>(paths.table_config(table),
                                      {404, "Failed to find table config for table: " + table}));
  CUVEE_CO_ASSIGN(const auto config, or_refuse(400, with_replicas_parameter(request, stored)));
  CUVEE_CO_ASSIGN(const auto instances, co_await all_instances(store));
  CUVEE_CO_ASSIGN(const auto servers, or_refuse(400, target_servers(request, config, instances,
                                                                    context.settings.servers)));
  CUVEE_CO_ASSIGN(ResourceState ideal, co_await ideal_state_of(store, table));
  ResourceState target;
  target.partitions = balanced_assignment(ideal, servers, config.replication);
  CUVEE_CO_ASSIGN(const std::int64_t bytes, co_await stored_bytes(store, table));
  const Json summary =
      summarize_rebalance(config, ideal.partitions, target.partitions, instances, bytes);

  const auto reply = [&](const char* status, const char* description) {
    return json_reply({{"jobId", random_uuid(context.random)},
                       {"status", status},
                       {"description", description},
                       {"rebalanceSummaryResult", summary},
                       {"instanceAssignment", describe_server_group(config, servers)},
                       {"segmentAssignment", target.to_record().map_fields}});
  };
  if (target.partitions == ideal.partitions && !is_rebalancing(ideal) && config == stored) {
    co_return reply("NO_OP", "Table is already balanced");
  }
  if (flag_parameter(request, "dryRun")) {
    co_return reply("DONE", "Dry-run mode");
  }
  if (config != stored) {
    store.put(paths.table_config(table), config);
  }
  ideal.settings["REPLICAS"] = std::to_string(config.replication);
  begin_rebalance(ideal, target.partitions);
  CUVEE_CO_TRY(co_await put_ideal_state(store, std::move(ideal)));
  store.after_commit([&context, table] { context.runtime.mark("controller.rebalance", table); });
  co_return reply("IN_PROGRESS", "In progress, check controller logs for updates");
}

}  // namespace

void add_rebalance_routes(Rest& rest) {
  rest.add("POST", "/tables/{table}/rebalance", rebalance_table);
}

}  // namespace cuvee::fakes
