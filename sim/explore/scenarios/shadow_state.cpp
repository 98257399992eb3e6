#include "sim/explore/scenarios/shadow_state.h"

#include <algorithm>
#include <array>

#include "broker/base/text.h"
#include "broker/data/time_zone.h"
#include "fakes/ingestion/ingestion.h"
#include "fakes/server/older_version.h"
#include "sim/explore/queries/shard_calls.h"
#include "sim/explore/scenarios/keyed_tables.h"
#include "sim/federation/declarations.h"
#include "sim/format/references.h"
#include "sim/format/segment_names.h"

namespace cuvee::sim {
namespace {

void add_to_shadow(ShadowState& shadow, const std::string& cluster, const TableSpec& spec,
                   Pools pools) {
  const Result<TableConfig> config = config_of(spec);
  ShadowState::Table table{cluster, spec.name, std::move(pools), config ? config->json : Json()};
  // Only a keyed table's segments are named after their rows, which must be ingested to tell.
  if (!table.has_keys()) {
    const std::size_t count = std::min<std::size_t>(spec.segments, spec.rows.row_count());
    table.segments = UsedSegmentNames(spec.name, count).all();
  } else if (const auto declared = declare_table(spec, TimeOfDay())) {
    for (const auto& segment : declared->segments) {
      table.segments.push_back(segment.first);
    }
  }
  table.used_names = {table.segments.begin(), table.segments.end()};
  shadow.tables.push_back(std::move(table));
}

/// Transforms read fields that the schema lacks, and make values that the declared rows lack.
void add_ingested_values(ShadowState::Table& table, const TableSpec& spec) {
  const Result<TableConfig> config = config_of(spec);
  const auto ingestion = config ? fakes::Ingestion::compile(*config, spec.schema) : config.error();
  if (!ingestion || !table.config.contains("ingestionConfig")) {
    return;
  }
  const Pools given = pools_of(ingestion->input(), spec.rows);
  table.sources.assign(given.begin() + std::ssize(spec.schema.fields), given.end());
  if (const Result<Batch> rows = ingestion->apply(spec.rows)) {
    merge_pools(table.pools, pools_of(spec.schema, *rows));
  }
}

void finish_shadow(ShadowState& shadow) {
  shadow.roster = roster_of(shadow.scenario);
  for (const LogicalTableSpec& spec : shadow.scenario.logical_tables) {
    ShadowState::Logical& logical =
        shadow.logical_tables.emplace_back(ShadowState::Logical{.name = spec.name});
    for (const ShadowState::Table& table : shadow.tables) {
      if (std::ranges::none_of(spec.members, [&](const LogicalTableSpec::Member& member) {
            return stands_for(member, table.name);
          })) {
        continue;
      }
      if (logical.members.empty()) {
        logical.pools = table.pools;
      }
      merge_pools(logical.pools, table.pools);
      if (std::ranges::count(logical.members, table.name) == 0) {
        logical.members.push_back(table.name);
      }
    }
  }
}

class FederationMaker {
 public:
  explicit FederationMaker(Dice& dice) : dice_(dice), pools_(draw_pools(dice)) {
    if (has_keys_) {
      pools_.insert(pools_.begin(), pool_of_keys());
    }
    shadow_.is_generated = true;
    shadow_.has_column_based_nulls = keeps_nulls_ && dice.percent(40);
  }

  ShadowState make() && {
    static constexpr std::array names = {"east", "west", "apac", "north"};
    const int count = dice_.one_of({1, 2, 2, 2, 2, 2, 3, 3, 3, 4});
    LogicalTableSpec sales{.name = prefix_ + "sales"};
    for (int index = 0; index < count; ++index) {
      ClusterSpec cluster = draw_cluster(names.at(index), index == 0);
      if (index == 0 || dice_.percent(90)) {
        add_sales(cluster, sales);
      }
      if (has_stock_ && (index == 0 || dice_.percent(80))) {
        add_table(cluster, prefix_ + "stock_OFFLINE", pools_in(cluster));
      }
      shadow_.scenario.clusters.push_back(std::move(cluster));
    }
    if (dice_.percent(4)) {
      sales.members.push_back({prefix_ + "sales_nowhere_OFFLINE"});
    }
    shadow_.scenario.logical_tables.push_back(std::move(sales));
    if (has_stock_) {
      LogicalTableSpec::Member member{prefix_ + "stock"};
      if (dice_.percent(30)) {
        member.multi_cluster = false;
      }
      shadow_.scenario.logical_tables.push_back({prefix_ + "sales_stock", {member}});
    }
    draw_settings(shadow_.scenario);
    finish_shadow(shadow_);
    draw_shard_lists(shadow_, dice_);
    return std::move(shadow_);
  }

 private:
  ClusterSpec draw_cluster(std::string name, bool is_first) {
    ClusterSpec cluster{.name = std::move(name)};
    cluster.zookeepers = dice_.percent(25) ? 3 : 1;
    cluster.servers = has_overlapping_partitions_ ? 3 : dice_.one_of({1, 2, 2, 3});
    cluster.brokers = is_first && dice_.percent(25) ? 2 : 1;
    if (!is_first && dice_.percent(60)) {
      cluster.brokers = 0;  // Quicker, and the first cluster's brokers reach it all the same.
    } else if (!is_first && dice_.percent(10)) {
      cluster.remotes.emplace();
    }
    if (Dice versions = dice_.derive("versions of " + cluster.name);
        versions.percent(has_keys_ ? 25 : 15)) {
      cluster.config[fakes::server_version_key] =
          versions.one_of({"1.2.0", "1.4.0", "1.4.0,1.5.1", "1.5.1,1.3.0"});
    }
    if (Dice zones = dice_.derive("zone of " + cluster.name); zones.percent(25)) {
      cluster.config[std::string(DefaultZone::property)] =
          zones.one_of({"America/Los_Angeles", "Asia/Kolkata", "Pacific/Kiritimati"});
    }
    return cluster;
  }

  /// One cluster may differ from the others in the type or the default of a column.
  [[nodiscard]] Pools pools_in(const ClusterSpec& cluster) const {
    Pools pools = pools_;
    for (ColumnPool& pool : pools) {
      if (cluster.name == unlike_cluster_ && pool.field.name == unlike_column_) {
        make_unlike(pool);
      }
    }
    return pools;
  }

  static void make_unlike(ColumnPool& pool) {
    if (pool.field.type == Type::string) {
      pool.field.declared_default = Value::string("JP");
      return;
    }
    pool.field.type = pool.field.type == Type::int32 ? Type::int64 : Type::int32;
    for (Value& value : pool.values) {
      value = value.is_null() ? Value::null(pool.field.type)
                              : Value::integer(pool.field.type, value.as_integer());
    }
  }

  void add_sales(ClusterSpec& cluster, LogicalTableSpec& sales) {
    const std::string name = "sales_" + cluster.name;
    const Pools pools = pools_in(cluster);
    add_table(cluster, prefix_ + name + (has_keys_ ? "_REALTIME" : "_OFFLINE"), pools);
    sales.members.push_back({prefix_ + name});
    if (is_hybrid_ && (cluster.name == "east" || dice_.percent(60))) {
      add_realtime_half(cluster, prefix_ + name, pools, sales);
    }
    if (!prefix_.empty() && cluster.name == "east") {
      add_table(cluster, name + "_OFFLINE", pools);  // For a query to read by mistake.
    }
  }

  /// It may have a name of its own, and rows that begin after the time boundary.
  void add_realtime_half(ClusterSpec& cluster, std::string name, Pools pools,
                         LogicalTableSpec& sales) {
    if (has_unlike_halves_) {
      name += "_live";
      sales.members.push_back({name});
      std::vector<Value>& times = pools.back().values;
      times.erase(times.begin(), times.end() - dice_.one_of({1, 2, 6, 14}));
    }
    add_table(cluster, name + "_REALTIME", std::move(pools));
  }

  void add_table(ClusterSpec& cluster, const std::string& name, Pools pools) {
    if (!is_hybrid_) {
      pools.pop_back();
    }
    const bool is_keyed = has_keys_ && table_type_of(name) == TableType::realtime;
    pools.front().is_key = is_keyed;
    TableSpec table{.name = name,
                    .schema = schema_of(std::string(raw_table_name(name)), pools),
                    .time_column = is_hybrid_ ? "ts" : ""};
    table.schema.column_based_null_handling = shadow_.has_column_based_nulls;
    table.replicas =
        has_overlapping_partitions_ ? 2 : std::min(cluster.servers, dice_.one_of({1, 2, 2, 3}));
    const int rows = dice_.percent(5) ? 0 : dice_.between(1, rows_max_);
    table.rows = draw_rows(pools, rows, dice_);
    table.segments = std::clamp(dice_.between(1, 4), 1, std::max(rows, 1));
    if (keeps_nulls_ || partition_count_ > 0 || is_keyed || prunes_by_time_) {
      table.table_config = TableConfig::minimal_json(name, table.replicas, table.time_column);
      table.table_config["routing"]["segmentPrunerTypes"] = {"time"};
      table.table_config["tableIndexConfig"]["nullHandlingEnabled"] = keeps_nulls_;
      for (const Field& field : table.schema.fields) {
        if (field.type == Type::json) {
          table.table_config["tableIndexConfig"]["jsonIndexColumns"].push_back(field.name);
        }
      }
    }
    if (partition_count_ > 0) {
      table.table_config["tableIndexConfig"]["segmentPartitionConfig"]["columnPartitionMap"]
                        [partition_column_] = {
          {"functionName", dice_.one_of({"Murmur", "HashCode"})},
          {"numPartitions", partition_count_}};
    }
    if (is_keyed) {
      draw_key_settings(table, dice_);
    }
    add_to_shadow(shadow_, cluster.name, table, std::move(pools));
    cluster.tables.push_back(std::move(table));
  }

  void draw_settings(Scenario& scenario) {
    const auto sometimes = [&](unsigned chance, const char* key,
                               std::initializer_list<int> values) {
      if (dice_.percent(chance)) {
        scenario.config[key] = std::to_string(dice_.one_of(values));
      }
    };
    sometimes(50, "zk.client.session.timeout.ms", {6000, 6000, 12000, 20000});
    sometimes(20, "pinot.broker.timeoutMs", {1000, 3000, 20000});
    sometimes(10, "cuvee.broker.retries", {0, 1});
    sometimes(5, "cuvee.broker.max.server.requests", {1, 2});
    sometimes(30, "pinot.broker.delayShutdownTimeMs", {500, 10000});
    if (dice_.percent(40)) {
      scenario.config["pinot.server.enable.query.cancellation"] = "true";
    }
    if (dice_.percent(40)) {
      scenario.network.local = dice_.one_of<Duration>({0ms, 1ms, 5ms});
      scenario.network.remote = dice_.one_of<Duration>({0ms, 5ms, 20ms, 80ms});
      scenario.network.jitter_percent = dice_.one_of({0, 10, 100});
      scenario.network.split_percent = dice_.one_of({0, 3, 50});
    }
  }

  Dice& dice_;
  Pools pools_;
  ShadowState shadow_;
  std::string prefix_ = dice_.percent(12) ? "shop." : "";
  bool is_hybrid_ = dice_.percent(25);
  bool has_keys_ = !is_hybrid_ && dice_.derive("keys").percent(15);
  /// With two replicas on three servers, a server has partitions that others are asked for.
  bool has_overlapping_partitions_ = has_keys_ && dice_.derive("overlap").percent(50);
  bool has_stock_ = dice_.percent(25);
  bool has_unlike_halves_ = dice_.percent(30);
  bool prunes_by_time_ = is_hybrid_ && dice_.percent(40);
  std::string unlike_cluster_ = dice_.percent(20) ? dice_.one_of({"west", "west", "east"}) : "";
  std::string unlike_column_ = dice_.one_of({"amount", "item", "item", "region"});
  bool keeps_nulls_ = dice_.percent(35);
  int rows_max_ = dice_.one_of({4, 8, 8, 25});
  int partition_count_ = dice_.one_of({0, 0, 0, 3, 16});
  std::string partition_column_ = dice_.one_of({"region", "amount"});
};

bool makes_a_table(const Step& step) {
  const auto* request = std::get_if<HttpStep>(&step.action);
  return request != nullptr && request->method == "POST" && step.name.empty() &&
         (request->path == "/schemas" || request->path == "/tables" ||
          request->path == "/logicalTables");
}

}  // namespace

bool stands_for(const LogicalTableSpec::Member& member, const std::string& table) {
  return member.table == table || member.table == raw_table_name(table);
}

const ClusterSpec& ShadowState::cluster(const std::string& name) const {
  return *std::ranges::find(scenario.clusters, name, &ClusterSpec::name);
}

std::vector<std::string> ShadowState::nodes(Role role, const std::string& cluster) const {
  std::vector<std::string> names;
  for (const Roster::Member& member : roster.members()) {
    if (member.role == role && (cluster.empty() || member.cluster == cluster)) {
      names.push_back(member.name);
    }
  }
  return names;
}

std::vector<std::string> ShadowState::clusters_with_servers() const {
  std::vector<std::string> names = roster.clusters();
  std::erase_if(names, [&](const std::string& name) { return cluster(name).servers == 0; });
  return names;
}

ShadowState draw_federation(Dice& dice) { return FederationMaker(dice).make(); }

ShadowState shadow_of(const Scenario& base) {
  ShadowState shadow{.scenario = base};
  shadow.scenario.violates.clear();
  shadow.scenario.faults.clear();
  std::erase_if(shadow.scenario.steps, [](const Step& step) { return !makes_a_table(step); });
  for (Step& step : shadow.scenario.steps) {
    step = {.action = step.action, .expected = {.any_status = true}};
    // A saved failure must stand alone, so an uploaded file becomes the request's body.
    if (auto& request = std::get<HttpStep>(step.action); !request.file_name.empty()) {
      request.file_name.clear();
      request.body = escape_references(request.body);
    }
  }
  for (const ClusterSpec& cluster : base.clusters) {
    for (const TableSpec& table : cluster.tables) {
      if (equals_ignoring_case(database_of(table.name), "system")) {
        continue;  // The system tables hide it from every query.
      }
      add_to_shadow(shadow, cluster.name, table, pools_of(table.schema, table.rows));
      add_ingested_values(shadow.tables.back(), table);
    }
  }
  finish_shadow(shadow);
  return shadow;
}

}  // namespace cuvee::sim
