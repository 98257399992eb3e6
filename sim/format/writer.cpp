#include "sim/format/writer.h"

#include <fmt/core.h>

#include "broker/base/containers.h"
#include "broker/helix/table_name.h"
#include "sim/faults/words.h"
#include "sim/format/yaml/yaml_output.h"

namespace cuvee::sim {
namespace {

std::string unless_one(int count) { return count == 1 ? "" : std::to_string(count); }

std::string duration_if_set(const std::optional<Duration>& duration) {
  return duration ? write_duration(*duration) : "";
}

/// Whether `columns` and `time_column` can say all that the schema does.
bool has_plain_schema(const TableSpec& table) {
  Schema plain{.name = table.schema.name};
  for (const Field& field : table.schema.fields) {
    plain.fields.push_back({.name = field.name, .type = field.type});
    if (field.name == table.time_column && !make_date_time(plain.fields.back())) {
      return false;
    }
  }
  return plain == table.schema;
}

void write_table(YamlOutput& out, const TableSpec& table) {
  out.begin_map(table_type_of(table.name) == TableType::offline ? raw_table_name(table.name)
                                                                : table.name);
  if (table.schema_json.is_null() && has_plain_schema(table)) {
    out.begin_map("columns", true);
    for (const Field& field : table.schema.fields) {
      out.text(field.name, std::string(to_string(field.type)));
    }
    out.end_map();
  } else {
    const Json schema =
        table.schema_json.is_null() ? *parse_json(to_json_text(table.schema)) : table.schema_json;
    out.json("schema", schema);
  }
  if (!table.table_config.is_null()) {
    out.json("table_config", table.table_config);
  }
  out.text("time_column", table.time_column);
  out.text("segments", unless_one(table.segments));
  out.text("replicas", unless_one(table.replicas));
  out.text("ingested", table.ingested ? "true" : "");
  out.rows("rows", table.rows);
  out.end_map();
}

void write_cluster(YamlOutput& out, const ClusterSpec& cluster) {
  out.begin_map(cluster.name);
  if (cluster.is_real()) {
    out.text("zookeeper", cluster.zookeeper);
    out.text("brokers", std::to_string(cluster.brokers));
  } else {
    out.text("zookeepers", unless_one(cluster.zookeepers));
    out.text("brokers", unless_one(cluster.brokers));
    out.text("servers", unless_one(cluster.servers));
  }
  if (cluster.remotes) {
    out.json("remotes", *cluster.remotes);
  }
  out.settings("config", cluster.config);
  if (!cluster.tables.empty()) {
    out.begin_map("tables");
    for (const TableSpec& table : cluster.tables) {
      write_table(out, table);
    }
    out.end_map();
  }
  out.end_map();
}

void write_logical_table(YamlOutput& out, const LogicalTableSpec& table) {
  out.begin_list(table.name, true);
  for (const LogicalTableSpec::Member& member : table.members) {
    if (member.multi_cluster) {
      out.json({}, {{"table", member.table}, {"multiCluster", *member.multi_cluster}});
    } else {
      out.element(member.table);
    }
  }
  out.end_list();
}

void write_network(YamlOutput& out, const NetworkSpec& network) {
  Settings given;
  for (const auto& [key, latency] :
       {std::pair("local", network.local), {"remote", network.remote}}) {
    if (latency) {
      given[key] = write_duration(*latency);
    }
  }
  for (const auto& [key, share] :
       {std::pair("jitter", network.jitter_percent), {"split", network.split_percent}}) {
    if (share) {
      given[key] = fmt::format("{}%", *share);
    }
  }
  out.settings("network", given);
}

struct ActionWriter {
  YamlOutput& out;

  void operator()(const QueryStep& query) const {
    out.text("query", query.sql);
    out.text("model", query.model);
    out.text("at", query.at);
    out.text("database", query.database);
    out.settings("options", query.options);
    out.settings("headers", query.headers);
  }
  void operator()(const AwaitStep& await) const { out.text("await", await.name); }
  void operator()(const HttpStep& request) const {
    out.text("http", request.method + " " + request.path);
    out.text("at", request.at);
    out.text("database", request.database);
    out.settings("headers", request.headers);
    out.text("body", request.body);
    out.text("model", request.model);
  }
  void operator()(const LoadStep& load) const {
    out.text("load", load.cluster + "/" + load.table);
    out.text("segment", load.segment);
    out.texts("replaces", load.replaces);
    out.text("only", load.only);
    out.rows("rows", load.rows);
  }
  void operator()(const RebalanceStep& rebalance) const {
    out.text("rebalance", rebalance.cluster + "/" + rebalance.table);
    out.texts("servers", rebalance.servers);
    out.text("replicas", rebalance.replicas ? std::to_string(*rebalance.replicas) : "");
  }
  void operator()(const ZnodeStep& znode) const {
    out.text("znode", znode.cluster + "/" + znode.path);
    out.json("data", znode.data);
  }
  void operator()(const FaultStep& fault) const {
    out.text("fault", to_string(fault.fault));
    out.text("on", fault.on ? to_string(*fault.on) : "");
  }
  void operator()(const WaitStep& wait) const { out.text("wait", write_duration(wait.duration)); }
  void operator()(const LogStep& log) const {
    out.text("log", log.text);
    out.text("at", log.at);
  }
};

void write_expectation(YamlOutput& out, const Expectation& expected, bool of_query) {
  if (expected.rows) {
    expected.rows->is_null() ? out.text("rows", "none") : out.json("rows", *expected.rows);
  }
  out.texts("columns", expected.columns.value_or(std::vector<std::string>()));
  out.texts("types", expected.types.value_or(std::vector<std::string>()));
  if (expected.any_errors && of_query) {
    out.text("errors", "any");
  } else if (!expected.errors.empty()) {
    out.json("errors", expected.errors);
  }
  out.texts(of_query ? "message" : "text", expected.texts);
  if (expected.json) {
    out.json(of_query ? "response" : "json", *expected.json);
  }
  if (expected.any_status || expected.status != Expectation().status) {
    out.text("status", expected.any_status                  ? "any"
                       : expected.status == no_reply_status ? "none"
                                                            : std::to_string(expected.status));
  }
  out.text("faster_than", duration_if_set(expected.faster_than));
  out.text("slower_than", duration_if_set(expected.slower_than));
  out.text("within", duration_if_set(expected.within));
}

void write_steps(YamlOutput& out, const std::vector<Step>& steps) {
  std::map<std::string, bool> names_a_query;
  out.begin_list("steps");
  for (const Step& step : steps) {
    const auto* await = std::get_if<AwaitStep>(&step.action);
    const bool of_query = await != nullptr ? names_a_query[await->name]
                                           : std::holds_alternative<QueryStep>(step.action);
    out.begin_map({}, await != nullptr);
    std::visit(ActionWriter{out}, step.action);
    if (step.name.empty()) {
      write_expectation(out, step.expected, of_query);
    } else {
      out.text("as", step.name);
      names_a_query[step.name] = of_query;
    }
    out.end_map();
  }
  out.end_list();
}

}  // namespace

std::string write_scenario(const Scenario& scenario) {
  YamlOutput out;
  out.begin_map();
  out.text("version", "1");
  out.text("seed", scenario.seed != 0 ? std::to_string(scenario.seed) : "");
  if (scenario.start_time) {
    out.text("start_time", format_timestamp(scenario.start_time->time_since_epoch().count()));
  }
  out.text("broker", scenario.broker == Policy::pinot ? "pinot" : "");
  out.texts("violates", {scenario.violates.begin(), scenario.violates.end()});
  out.settings("config", scenario.config);
  write_network(out, scenario.network);
  out.begin_map("clusters");
  for (const ClusterSpec& cluster : scenario.clusters) {
    write_cluster(out, cluster);
  }
  out.end_map();
  if (!scenario.logical_tables.empty()) {
    out.begin_map("logical_tables");
    for (const LogicalTableSpec& table : scenario.logical_tables) {
      write_logical_table(out, table);
    }
    out.end_map();
  }
  out.texts("faults",
            transformed(scenario.faults, [](const Fault& fault) { return to_string(fault); }));
  write_steps(out, scenario.steps);
  out.end_map();
  return out.finish();
}

}  // namespace cuvee::sim
