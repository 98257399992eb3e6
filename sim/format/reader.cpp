#include "sim/format/reader.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "broker/base/containers.h"
#include "broker/base/file.h"
#include "broker/zookeeper/zookeeper.h"
#include "fakes/rows/row_cell.h"
#include "sim/faults/words.h"
#include "sim/format/readers/fields.h"
#include "sim/format/readers/includes.h"
#include "sim/format/readers/step_reader.h"
#include "sim/format/readers/table_reader.h"

namespace cuvee::sim {
namespace {

constexpr std::size_t scenario_size_max = 32 << 20;
constexpr std::size_t data_file_size_max = std::size_t{1} << 30;
constexpr std::size_t clusters_max = 64;

Read<std::uint64_t> as_seed(const Yaml& value) {
  std::uint64_t seed = 0;
  if (!absl::SimpleAtoi(value.text, &seed)) {
    return value.mistake("a seed is a whole number, from 0 on");
  }
  return seed;
}

Read<TimeOfDay> as_start_time(const Yaml& value) {
  constexpr std::int64_t year_2200 = 7'258'118'400'000;
  const Result<Value> time = read_spelled_value(Type::timestamp, value.text, {});
  if (!time || time->as_integer() < 0 || time->as_integer() > year_2200) {
    return value.mistake(
        fmt::format("{}expected a time from 1970 to 2200, such as 2025-01-31T12:00:00Z",
                    time ? "" : time.error().message + "; "));
  }
  return TimeOfDay(std::chrono::milliseconds(time->as_integer()));
}

Read<int> as_percent(const Yaml& value) {
  const Result<std::int64_t> percent =
      parse_int(value.text.substr(0, value.text.size() - 1), 0, 100);
  if (value.text != "0" && (!value.text.ends_with('%') || !percent)) {
    return value.mistake("expected a share from 0% to 100%");
  }
  return percent ? *percent : 0;
}

Read<NetworkSpec> as_network(const Yaml& map) {
  CUVEE_TRY(check_keys(map, "'network'", {"local", "remote", "jitter", "split"}));
  NetworkSpec network;
  CUVEE_TRY(read_key(map, "local", network.local, as_duration));
  CUVEE_TRY(read_key(map, "remote", network.remote, as_duration));
  CUVEE_TRY(read_key(map, "jitter", network.jitter_percent, as_percent));
  CUVEE_TRY(read_key(map, "split", network.split_percent, as_percent));
  return network;
}

/// Reads a list of distinct names, each of which must be among the valid ones.
Read<std::vector<std::string>> as_choices(const Yaml& list, std::string_view what,
                                          const std::vector<std::string>& valid) {
  CUVEE_ASSIGN(const auto items, as_items(list));
  std::vector<std::string> chosen;
  for (const Yaml& item : items) {
    if (std::ranges::count(valid, item.text) == 0) {
      return item.mistake(unknown(what, item.text, valid));
    }
    if (std::ranges::count(chosen, item.text) > 0) {
      return item.mistake(fmt::format("'{}' is given twice", item.text));
    }
    chosen.push_back(item.text);
  }
  return chosen;
}

Read<> read_config(const Yaml& map, Settings& config, Scenario& scenario) {
  CUVEE_TRY(read_key(map, "config", config, as_settings));
  if (const Yaml* given = map.find("config")) {
    for (const Yaml& key : given->keys) {
      scenario.places[key.text] = key.place();
    }
  }
  return {};
}

Read<> read_tables(const Yaml& tables, ClusterSpec& cluster, const ReaderHooks& hooks) {
  CUVEE_TRY(check_map(tables, "'tables'"));
  std::set<std::string> names;
  std::map<std::string, std::size_t> first_by_schema;
  for (std::size_t index = 0; index < tables.keys.size(); ++index) {
    const Yaml& name = tables.keys[index];
    CUVEE_ASSIGN(TableSpec table, read_table(name, tables.items[index], cluster.servers, hooks));
    if (!names.insert(table.name).second) {
      return name.mistake(fmt::format("the table '{}' is given twice", table.name));
    }
    const std::size_t first = first_by_schema.emplace(table.schema.name, index).first->second;
    if (first != index && cluster.tables[first].schema != table.schema) {
      return name.mistake(fmt::format(
          "'{}' and '{}' share one schema, so their columns and time column must be the same",
          cluster.tables[first].name, table.name));
    }
    cluster.tables.push_back(std::move(table));
  }
  return {};
}

Read<> read_real_cluster(const Yaml& map, ClusterSpec& cluster, const Scenario& scenario) {
  CUVEE_TRY(check_keys(map, "a real cluster", {"zookeeper", "brokers", "remotes", "config"}));
  CUVEE_TRY(read_key(map, "zookeeper", cluster.zookeeper, as_text));
  const Yaml& given = *map.find("zookeeper");
  if (cluster.zookeeper.find_first_not_of("0123456789") == std::string::npos) {
    return given.mistake(
        "'zookeeper' is a real cluster's host:port; 'zookeepers' is the size of a fake ensemble");
  }
  CUVEE_ASSIGN(const ZkAddress address, located(given, parse_zookeeper_address(cluster.zookeeper)));
  for (const ClusterSpec& other : scenario.clusters) {
    if (other.is_real() &&
        std::ranges::find_first_of(address.servers,
                                   parse_zookeeper_address(other.zookeeper)->servers) !=
            address.servers.end()) {
      return given.mistake(fmt::format(
          "{} has this ZooKeeper too, and faults tell links apart by address; give one of them "
          "another name of the host, such as its IP address",
          other.name));
    }
  }
  cluster.zookeepers = cluster.servers = cluster.brokers = 0;
  cluster.zookeeper_place = map.key("zookeeper").place();
  return {};
}

Read<ClusterSpec> read_cluster(const Yaml& clusters, std::size_t index, Scenario& scenario,
                               const ReaderHooks& hooks) {
  const Yaml& name = clusters.keys[index];
  const Yaml& map = clusters.items[index];
  CUVEE_TRY(as_name(name));
  if (name.text == outside_name || name.text == "zookeeper") {
    return name.mistake(fmt::format("'{}' is reserved, and cannot name a cluster", name.text));
  }
  ClusterSpec cluster{.name = name.text};
  if (map.find("zookeeper") != nullptr) {
    CUVEE_TRY(read_real_cluster(map, cluster, scenario));
  } else {
    CUVEE_TRY(check_keys(map, "a cluster",
                         {"zookeepers", "brokers", "servers", "remotes", "config", "tables"}));
  }
  CUVEE_TRY(read_key(map, "zookeepers", cluster.zookeepers, as_int(1, 9)));
  CUVEE_TRY(read_key(map, "brokers", cluster.brokers, as_int(0, 32)));
  CUVEE_TRY(read_key(map, "servers", cluster.servers, as_int(0, 256)));
  CUVEE_TRY(read_config(map, cluster.config, scenario));
  if (const Yaml* remotes = map.find("remotes")) {
    std::vector<std::string> others = transformed(clusters.keys, &Yaml::text);
    std::erase(others, name.text);
    CUVEE_ASSIGN(cluster.remotes, as_choices(*remotes, "remote cluster", others));
  }
  if (const Yaml* tables = map.find("tables")) {
    CUVEE_TRY(read_tables(*tables, cluster, hooks));
  }
  return cluster;
}

Read<> read_topology(const Yaml& root, Scenario& scenario, const ReaderHooks& hooks) {
  const Yaml* clusters = root.find("clusters");
  if (clusters == nullptr || clusters->keys.empty() || clusters->keys.size() > clusters_max) {
    return (clusters != nullptr ? *clusters : root)
        .mistake(fmt::format("a scenario needs 'clusters': a map of 1 to {} clusters by name",
                             clusters_max));
  }
  for (std::size_t index = 0; index < clusters->keys.size(); ++index) {
    CUVEE_ASSIGN(ClusterSpec cluster, read_cluster(*clusters, index, scenario, hooks));
    scenario.clusters.push_back(std::move(cluster));
  }
  if (const Yaml* tables = root.find("logical_tables")) {
    CUVEE_TRY(check_map(*tables, "'logical_tables'"));
    for (std::size_t index = 0; index < tables->keys.size(); ++index) {
      CUVEE_ASSIGN(scenario.logical_tables.emplace_back(),
                   read_logical_table(tables->keys[index], tables->items[index]));
    }
  }
  return {};
}

Read<> read_run_settings(const Yaml& root, Scenario& scenario, const ReaderHooks& hooks) {
  if (const Yaml* broker = root.find("broker"); broker != nullptr && broker->text != "cuvee") {
    if (broker->text != "pinot") {
      return broker->mistake(unknown("broker", broker->text, {"cuvee", "pinot"}));
    }
    scenario.broker = Policy::pinot;
  }
  CUVEE_TRY(read_key(root, "seed", scenario.seed, as_seed));
  CUVEE_TRY(read_key(root, "start_time", scenario.start_time, as_start_time));
  CUVEE_TRY(read_key(root, "network", scenario.network, as_network));
  if (const Yaml* violates = root.find("violates")) {
    CUVEE_ASSIGN(const auto names,
                 as_choices(*violates, "invariant",
                            {hooks.invariant_names.begin(), hooks.invariant_names.end()}));
    scenario.violates.insert(names.begin(), names.end());
    scenario.violates_place = root.key("violates").place();
  }
  return read_config(root, scenario.config, scenario);
}

Read<> read_script(const Yaml& root, Scenario& scenario, const ReaderHooks& hooks) {
  const ActionReader actions(scenario, hooks);
  if (const Yaml* defaults = root.find("defaults")) {
    CUVEE_ASSIGN(scenario.defaults, actions.read_defaults(*defaults));
  }
  if (const Yaml* faults = root.find("faults")) {
    CUVEE_ASSIGN(const auto texts, as_items(*faults));
    for (const Yaml& text : texts) {
      CUVEE_ASSIGN(scenario.faults.emplace_back(), actions.read_fault_text(text));
    }
  }
  StepReader reader(scenario, hooks);
  if (const Yaml* steps = root.find("steps")) {
    CUVEE_ASSIGN(scenario.steps, reader.read_list(*steps));
  }
  return reader.finish();
}

}  // namespace

Result<std::string> read_scenario_text(const std::string& path) {
  return read_whole_file(path, scenario_size_max);
}

Result<std::string> read_data_file(const std::string& path) {
  return read_whole_file(path, data_file_size_max);
}

Read<Scenario> parse_scenario(std::string_view text, const std::string& path,
                              const ScenarioFiles& files, const ReaderHooks& hooks) {
  CUVEE_ASSIGN(const Yaml root, load_with_includes(text, path, files));
  Scenario scenario{.file = path};
  CUVEE_TRY(read_run_settings(root, scenario, hooks));
  CUVEE_TRY(read_topology(root, scenario, hooks));
  CUVEE_TRY(read_script(root, scenario, hooks));
  return scenario;
}

}  // namespace cuvee::sim
