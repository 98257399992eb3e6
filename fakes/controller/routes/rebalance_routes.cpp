#include <fmt/core.h>

#include <algorithm>

#include "broker/base/text.h"
#include "fakes/controller/assignment.h"
#include "fakes/controller/rest.h"
#include "fakes/controller/routes/rebalance_summary.h"
#include "fakes/controller/storage.h"

namespace cuvee::fakes {
namespace {

/// Pinot has neither the parameter `replicas` nor `servers`. Its users edit the table's config and
/// the servers' tags instead.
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

/// One rebalance. It owns its data, so that it can be planned off the loop.
struct Rebalance {
  struct Plan {
    HttpResponse reply;
    std::optional<ResourceState> ideal;  ///< Empty if there is nothing to do.
  };

  TableConfig config;
  bool changes_config = false;
  bool is_dry_run = false;
  std::vector<InstanceConfig> instances;
  std::vector<std::string> servers;
  ResourceState ideal;
  std::int64_t table_bytes = 0;
  std::string job_id;

  Plan operator()(const StopFlag& /*stop*/) {
    ResourceState next = std::move(ideal);
    const ResourceState target{.partitions =
                                   balanced_assignment(next, servers, config.replication)};
    const auto reply = [&](const char* status, const char* description) {
      return json_reply({{"jobId", job_id},
                         {"status", status},
                         {"description", description},
                         {"rebalanceSummaryResult",
                          summarize_rebalance(config, next.partitions, target.partitions, instances,
                                              table_bytes)},
                         {"instanceAssignment", describe_server_group(config, servers)},
                         {"segmentAssignment", target.to_record().map_fields}});
    };
    if (target.partitions == next.partitions && !is_rebalancing(next) && !changes_config) {
      return {reply("NO_OP", "Table is already balanced")};
    }
    if (is_dry_run) {
      return {reply("DONE", "Dry-run mode")};
    }
    HttpResponse begun = reply("IN_PROGRESS", "In progress, check controller logs for updates");
    next.settings["REPLICAS"] = std::to_string(config.replication);
    begin_rebalance(next, target.partitions);
    return {std::move(begun), std::move(next)};
  }
};

Task<RestReply> rebalance_table(Transaction& store, const HttpRequest& request) {
  ControllerContext& context = store.context();
  const ClusterPaths& paths = store.paths();
  CUVEE_CO_ASSIGN(const std::string table, typed_table_in_path(request));
  CUVEE_CO_ASSIGN(
      const TableConfig stored,
      co_await store.get<TableConfig>(paths.table_config(table),
                                      {404, "Failed to find table config for table: " + table}));
  CUVEE_CO_ASSIGN(const auto config, or_refuse(400, with_replicas_parameter(request, stored)));
  Rebalance rebalance{.config = config,
                      .changes_config = config != stored,
                      .is_dry_run = flag_parameter(request, "dryRun"),
                      .job_id = random_uuid(context.random)};
  CUVEE_CO_ASSIGN(rebalance.instances, co_await all_instances(store));
  CUVEE_CO_ASSIGN(rebalance.servers,
                  or_refuse(400, target_servers(request, config, rebalance.instances,
                                                context.settings.servers)));
  CUVEE_CO_ASSIGN(rebalance.table_bytes, co_await stored_bytes(store, table));
  CUVEE_CO_ASSIGN(rebalance.ideal, co_await ideal_state_of(store, table));
  const std::size_t effort = rebalance.ideal.partitions.size();
  CUVEE_CO_ASSIGN(Rebalance::Plan plan, or_refuse(503, co_await context.runtime.offload(
                                                           effort, never, std::move(rebalance))));
  if (plan.ideal) {
    if (config != stored) {
      store.put(paths.table_config(table), config);
    }
    CUVEE_CO_TRY(co_await put_ideal_state(store, *std::move(plan.ideal)));
    store.after_commit(
        [&context, table] { context.runtime.mark({EventKind::controller_rebalance, table}); });
  }
  co_return std::move(plan.reply);
}

}  // namespace

void add_rebalance_routes(RestApi& rest) {
  rest.add("POST", "/tables/{table}/rebalance", rebalance_table);
}

}  // namespace cuvee::fakes
