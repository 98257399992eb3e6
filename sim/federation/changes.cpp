#include "sim/federation/changes.h"

#include <fmt/format.h>

#include <algorithm>

#include "broker/base/error_prefix.h"
#include "fakes/ingestion/ingestion.h"
#include "fakes/rows/segment.h"
#include "sim/federation/settling.h"

namespace cuvee::sim {
namespace {

bool is_accepted(const HttpResult& reply) { return reply && reply->status == 200; }

Task<HttpResult> post_to_controller(Federation& federation, const std::string& cluster,
                                    std::string path, std::string body = {},
                                    Settings headers = {}) {
  return send_request(federation, {.method = "POST",
                                   .path = std::move(path),
                                   .at = node_name(cluster, Role::controller),
                                   .headers = std::move(headers),
                                   .body = std::move(body)});
}

/// Gives a path such as "/segments/sales/startReplaceSegments?type=OFFLINE".
std::string table_path(std::string_view root, std::string_view table, std::string_view action) {
  return fmt::format("/{}/{}/{}?type={}", root, url_encode(raw_table_name(table)), action,
                     to_string(table_type_of(table).value_or(TableType::offline)));
}

Task<HttpResult> upload_segment(Federation& federation, const LoadStep& load,
                                std::string_view segment, const SegmentBlob& blob) {
  return post_to_controller(
      federation, load.cluster,
      fmt::format("/v2/segments?tableName={}&tableType={}&segmentName={}",
                  url_encode(raw_table_name(load.table)),
                  to_string(table_type_of(load.table).value_or(TableType::offline)),
                  url_encode(segment)),
      *blob, {{"Content-Type", "application/octet-stream"}});
}

Task<HttpResult> replace_segments(Federation& federation, const LoadStep& load, std::string segment,
                                  SegmentBlob blob) {
  const Json swap = {{"segmentsFrom", load.replaces}, {"segmentsTo", Json::array({segment})}};
  const HttpResult started = co_await post_to_controller(
      federation, load.cluster,
      table_path("segments", load.table, "startReplaceSegments") + "&forceCleanup=true",
      dump_json(swap));
  if (!is_accepted(started)) {
    co_return started;
  }
  if (HttpResult uploaded = co_await upload_segment(federation, load, segment, blob);
      !is_accepted(uploaded)) {
    co_return uploaded;
  }
  CUVEE_CO_ASSIGN(const Json entry, parse_json(started->body));
  co_return co_await post_to_controller(
      federation, load.cluster,
      table_path("segments", load.table, "endReplaceSegments") +
          "&segmentLineageEntryId=" + url_encode(entry.value("segmentLineageEntryId", "")));
}

HttpResult drift_segment(Federation& federation, const LoadStep& load, SegmentBlob blob) {
  fakes::Server* server = federation.server(load.only);
  if (server == nullptr) {
    return invalid(fmt::format("{} is down, so its copy cannot change", load.only));
  }
  CUVEE_TRY(
      prefixed(server->drift({load.table, load.segment}, std::move(blob)), "{}: ", load.only));
  return HttpResponse{};
}

Task<HttpResult> after_settling(Federation& federation, HttpResult reply, Change change) {
  if (is_accepted(reply)) {
    CUVEE_CO_TRY(co_await await_settling(federation, std::move(change), settle_time_max));
  }
  co_return reply;
}

}  // namespace

Result<SegmentBlob> build_segment(Federation& federation, const LoadStep& load) {
  CUVEE_TRY(federation.roster().check_cluster(load.cluster));
  const FakeCluster& cluster = federation.clusters().at(load.cluster);
  Segment segment;
  const auto config = read_stored<TableConfig>(cluster, cluster.paths.table_config(load.table));
  const auto stored =
      read_stored<SchemaRecord>(cluster, cluster.paths.schema(raw_table_name(load.table)));
  if (config && stored) {
    segment.null_handling = config->null_handling;
    CUVEE_ASSIGN(segment.schema, parse_schema(stored->json));
  } else {
    // The table is gone. The segment is built anyway, so that the controller reports that.
    for (std::size_t index = 0; index < load.rows.names.size(); ++index) {
      segment.schema.fields.push_back({load.rows.names[index], load.rows.columns[index].type()});
    }
  }
  CUVEE_ASSIGN(const auto ingestion,
               fakes::Ingestion::compile(config && stored ? *config : TableConfig(), segment.schema,
                                         federation.testbed().client().time_of_day()));
  for (const Field& field : ingestion.input().fields) {
    const std::optional<std::size_t> index = load.rows.find(field.name);
    if (!index || load.rows.columns[*index].type() != field.type) {
      return invalid(fmt::format("the rows lack the {} column '{}', which {} has by now",
                                 to_string(field.type), field.name, load.table));
    }
    segment.rows.add(field.name, load.rows.columns[*index]);
  }
  CUVEE_ASSIGN(segment.rows, ingestion.apply(std::move(segment.rows)));
  return std::make_shared<const std::string>(encode_segment(segment));
}

Task<HttpResult> load_segment(Federation& federation, const LoadStep& load, SegmentBlob blob) {
  if (!load.only.empty()) {
    co_return drift_segment(federation, load, std::move(blob));
  }
  FakeCluster& cluster = federation.clusters().at(load.cluster);
  UsedSegmentNames& names = cluster.names_of(load.table);
  // Requests to the controller make segments too.
  const auto is_stored = [&](const std::string& name) {
    return cluster.ensemble.stat(cluster.paths.segment(load.table, name)).has_value();
  };
  while (is_stored(names.fresh())) {
    names.add(names.fresh());
  }
  const std::string segment = load.segment.empty() ? names.fresh() : load.segment;
  const bool is_refresh = !names.add(segment) || is_stored(segment);

  Task<HttpResult> calls = load.replaces.empty()
                               ? upload_segment(federation, load, segment, blob)
                               : replace_segments(federation, load, segment, blob);
  HttpResult reply = co_await calls;
  reply =
      co_await after_settling(federation, std::move(reply), {load.cluster, load.table, segment});
  if (is_refresh && is_accepted(reply)) {
    // Routes do not show whether a broker has read the new time range.
    co_await federation.testbed().client().sleep(propagation_time(federation, load.cluster));
  }
  co_return reply;
}

Task<HttpResult> rebalance_table(Federation& federation, RebalanceStep rebalance) {
  std::string path = table_path("tables", rebalance.table, "rebalance");
  for (const std::string& server : rebalance.servers) {
    path += &server == rebalance.servers.data() ? "&servers=" : ",";
    path += url_encode(federation.instance_id(server));
  }
  if (rebalance.replicas) {
    path += fmt::format("&replicas={}", *rebalance.replicas);
  }
  HttpResult reply = co_await post_to_controller(federation, rebalance.cluster, std::move(path));
  co_return co_await after_settling(federation, std::move(reply),
                                    {rebalance.cluster, rebalance.table});
}

Task<Status> write_znode(Federation& federation, ZnodeStep znode) {
  CUVEE_CO_TRY(federation.roster().check_cluster(znode.cluster));
  FakeCluster& cluster = federation.clusters().at(znode.cluster);
  CUVEE_CO_TRY(cluster.ensemble.put(cluster.paths.at(znode.path), std::move(znode.data)));
  co_await federation.testbed().client().sleep(propagation_time(federation, znode.cluster));
  co_return {};
}

std::vector<std::string> tables_under(const Fault& offline) {
  const Result<std::string> qualified = qualify_table_name(offline.table, "");
  const std::string& name = qualified ? *qualified : offline.table;
  if (table_type_of(name)) {
    return {name};
  }
  return {with_table_type(name, TableType::offline), with_table_type(name, TableType::realtime)};
}

Task<> await_offline(Federation& federation, Fault fault) {
  if (grammar_of(fault.kind).site != Site::replicas) {
    co_return;
  }
  const std::string controller = node_name(fault.target, Role::controller);
  const auto is_known = [&] {
    // Brokers learn of an offline replica only through the controller's external view.
    return !federation.reaches_zookeeper(controller, fault.target) ||
           std::ranges::all_of(tables_under(fault), [&](const std::string& table) {
             return !still_routes_offline(federation, {fault.target, table, fault.segment});
           });
  };
  co_await await_condition(federation.testbed().client(), is_known,
                           std::min(settle_time_max, fault.duration.value_or(settle_time_max)));
}

}  // namespace cuvee::sim
