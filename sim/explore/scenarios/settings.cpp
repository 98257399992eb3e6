#include "sim/explore/scenarios/settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "broker/base/text.h"
#include "sim/explore/queries/terms.h"
#include "sim/explore/scenarios/changes.h"

namespace cuvee::sim {
namespace {

/// Long enough for every broker to have caught up, so that the checker knows what it goes by.
constexpr Duration catch_up_time = 5s;

struct KeyValue {
  const char* key;
  const char* value;
};

/// These keys show on the queries that any run has, or on none.
constexpr KeyValue plain_keys[] = {
    {"pinot.multistage.engine.enabled", "false"},
    {"pinot.query.join.max.rows", "5"},
    {"pinot.query.window.max.rows", "5"},
    {"pinot.query.join.overflow.mode", "BREAK"},
    {"pinot.query.window.overflow.mode", "BREAK"},
    {"pinot.broker.enable.query.cancellation", "false"},
    {"pinot.broker.enforce.instance.tags", "true"},
    {"pinot.broker.instance.tags", "DefaultTenant_BROKER,Gold_BROKER"},
    {"cuvee.cancel.duplicates", "one"},
    {"cuvee.broker.join", "false"},
    {"cuvee.broker.max.running.queries", "2"},
    {"cuvee.broker.max.reply.bytes", "1000"},
    {"cuvee.broker.query.memory.bytes", "200000"}};

/// Each draw_ function sets one family of settings at some of the levels that take it, and asks the
/// queries that it shows on. All of them are about one table at one broker.
class SettingsScene {
 public:
  SettingsScene(ShadowState& shadow, Dice& dice) : shadow_(shadow), dice_(dice) {
    std::vector<std::string> brokers = shadow.nodes(Role::broker);
    broker_ = dice.percent(70) ? brokers.front() : dice.pick(brokers);
    cluster_ =
        &*std::ranges::find(scenario_.clusters, cluster_of_node(broker_), &ClusterSpec::name);
    if (cluster_->tables.empty() || dice.percent(35)) {
      choose_logical_table();
    } else {
      table_ = raw_table_name(dice.pick(cluster_->tables).name);
    }
  }

  void write() {
    static constexpr void (SettingsScene::* families[])() = {
        &SettingsScene::draw_timeouts,        &SettingsScene::draw_size_limits,
        &SettingsScene::draw_fixed_replicas,  &SettingsScene::draw_selectors,
        &SettingsScene::draw_distinct_counts, &SettingsScene::draw_distinct_counts,
        &SettingsScene::draw_typed_sums,      &SettingsScene::draw_limits,
        &SettingsScene::draw_null_handling,   &SettingsScene::draw_overrides,
        &SettingsScene::draw_names,           &SettingsScene::draw_samplers,
        &SettingsScene::draw_empty_groups,    &SettingsScene::draw_plain_keys,
        &SettingsScene::draw_plain_keys,      &SettingsScene::draw_tenant};
    for (int count = dice_.between(1, 3); count > 0; --count) {
      (this->*dice_.pick(families))();
    }
    if (is_hybrid_ && dice_.percent(60)) {
      draw_time_settings();
    }
    const bool is_large = dice_.percent(is_hybrid_ ? 40 : 15);
    if (is_large) {
      scenario_.config["cuvee.broker.small.cluster.segments"] = "0";
    }
    publish_cluster_config();
    if (is_large && is_hybrid_) {
      make_table_hybrid();
    }
    if (!logical_keys_.is_null()) {
      define_logical_table(*cluster_, table_, members_of(table_), logical_keys_);
    }
    insert_steps();
  }

 private:
  void choose_logical_table() {
    table_ = dice_.pick(shadow_.logical_tables).name;
    is_logical_ = true;
  }

  /// The members that the logical table has when the run starts.
  [[nodiscard]] std::vector<std::string> members_of(const std::string& logical) const {
    std::vector<std::string> members =
        std::ranges::find(shadow_.logical_tables, logical, &ShadowState::Logical::name)->members;
    std::erase_if(members, [&](const std::string& member) {
      return std::ranges::none_of(scenario_.clusters, [&](const ClusterSpec& cluster) {
        return std::ranges::count(cluster.tables, member, &TableSpec::name) > 0;
      });
    });
    return members;
  }

  void add(Step::Action action) {
    const bool is_query = holds_alternative<QueryStep>(action);
    const bool is_request = is_query || holds_alternative<HttpStep>(action);
    setup_.push_back({.action = std::move(action),
                      .expected = {.any_errors = is_query, .any_status = is_request}});
  }

  /// In both texts, {} stands for the table. The model is the SQL itself unless one is given.
  [[nodiscard]] QueryStep make_query(const std::string& sql, const std::string& model = {}) const {
    const std::string name = spell_name(std::string(without_database(table_)));
    QueryStep query{.sql = fmt::format(fmt::runtime(sql), name),
                    .at = broker_,
                    .options = {{"enableNullHandling", "false"}},
                    .model = fmt::format(fmt::runtime(model.empty() ? sql : model), name)};
    if (database_of(table_) != default_database) {
      query.database = database_of(table_);
    }
    if (is_logical_) {
      query.options["enableMultiClusterRouting"] = "true";
    }
    return query;
  }

  QueryStep& ask(const std::string& sql, const std::string& model = {}) {
    return queries_.emplace_back(make_query(sql, model));
  }
  QueryStep& ask_count() { return ask("SELECT COUNT(*) FROM {}"); }

  /// Sets the option of the last query in a third of the cases.
  void maybe_set_option(const char* name, std::initializer_list<const char*> values) {
    if (dice_.percent(33)) {
      queries_.back().options[name] = dice_.one_of(values);
    }
  }

  void set_key(const std::string& key, const std::string& value) {
    (dice_.percent(60) ? scenario_.config : cluster_->config)[key] = value;
  }

  /// Sets a key in the broker's own config, in its cluster's, in both or in neither.
  void maybe_set_key(const std::string& key, std::initializer_list<const char*> values) {
    if (dice_.percent(45)) {
      set_key(key, dice_.one_of(values));
    }
    if (dice_.percent(12)) {
      constexpr std::string_view own_prefix = "pinot.broker.";
      const bool is_for_all = key.starts_with(own_prefix) && dice_.percent(50);
      cluster_keys_[is_for_all ? "pinot.all." + key.substr(own_prefix.size()) : key] =
          dice_.one_of(values);
    }
  }

  /// Sets a key, such as "/query/timeoutMs", in some of the physical tables. That includes the
  /// members of a logical table, under which most such keys must have no effect.
  void maybe_set_table_key(const std::string& path, std::initializer_list<Json> values) {
    const unsigned chance = dice_.one_of({0U, 60U, 100U, 100U});
    for (ClusterSpec& cluster : scenario_.clusters) {
      for (TableSpec& table : cluster.tables) {
        if (dice_.percent(chance)) {
          config_in(table)[Json::json_pointer(path)] = dice_.one_of(values);
        }
      }
    }
  }

  void maybe_set_query_key(const std::string& name, std::initializer_list<Json> values) {
    maybe_set_table_key("/query/" + name, values);
    if (is_logical_ && dice_.percent(60)) {
      logical_keys_["query"][name] = dice_.one_of(values);
    }
  }

  static Json& config_in(TableSpec& table) {
    if (table.table_config.is_null()) {
      table.table_config = TableConfig::minimal_json(table.name, table.replicas, table.time_column);
    }
    return table.table_config;
  }

  void for_each_query(const std::function<void(QueryStep&)>& change) {
    for (Step& step : scenario_.steps) {
      if (auto* query = std::get_if<QueryStep>(&step.action)) {
        change(*query);
      }
    }
  }

  /// Replaces the scenario's queries whose SQL, in lower case, has one of the words.
  void replace_queries_with(std::initializer_list<std::string_view> words) {
    for_each_query([&](QueryStep& query) {
      const std::string sql = to_lower(query.sql);
      if (std::ranges::any_of(words, [&](auto word) { return sql.find(word) != sql.npos; })) {
        query = make_query("SELECT COUNT(*) FROM {}");
      }
    });
  }

  void draw_timeouts() {
    maybe_set_query_key("timeoutMs", {1500, 4000, 15000});
    ask_count();
    maybe_set_option("timeoutMs", {"2500", "30000"});
  }

  void draw_size_limits() {
    maybe_set_key("pinot.broker.max.server.response.size.bytes", {"600", "1M"});
    maybe_set_key("pinot.broker.max.query.response.size.bytes", {"2K", "1.5M"});
    maybe_set_query_key("maxServerResponseSizeBytes", {700, 70000});
    maybe_set_query_key("maxQueryResponseSizeBytes", {1800, 180000});
    ask("SELECT region, amount FROM {} LIMIT 100");
    maybe_set_option("maxServerResponseSizeBytes", {"500", "50000"});
    maybe_set_option("maxQueryResponseSizeBytes", {"1600", "160000"});
  }

  void draw_fixed_replicas() {
    maybe_set_key("pinot.broker.use.fixed.replica", {"true", "true", "false"});
    maybe_set_table_key("/routing/useFixedReplica", {true, true, false});
    ask_count();
    maybe_set_option("useFixedReplica", {"true", "true", "false"});
    queries_.insert(queries_.end(), 2, QueryStep(queries_.back()));
  }

  void draw_selectors() {
    if (std::ranges::none_of(shadow_.tables, &ShadowState::Table::has_keys)) {
      maybe_set_table_key("/routing/instanceSelectorType",
                          {"balanced", "replicaGroup", "strictReplicaGroup", "strictReplicaGroup",
                           "multiStageReplicaGroup"});
    }
  }

  void draw_distinct_counts() {
    replace_queries_with({"count(distinct", "distinctcount", "distinct_count", "percentile"});
    maybe_set_key("enable.distinct.count.bitmap.override", {"true", "false"});
    maybe_set_key("pinot.broker.use.approximate.function", {"true", "true", "false"});
    maybe_set_key("default.hyperloglog.log2m", {"4", "12"});
    maybe_set_query_key("useApproximateFunction", {true, false});
    // The two halves of a hybrid table may have segments of one name, which the model would merge.
    if (!is_hybrid_ && dice_.percent(50)) {
      maybe_set_table_key(
          "/fieldConfigList/0",
          {{{"name", "region"}, {"properties", {{"isSegmentPartitioned", "true"}}}}});
    }
    ask("SELECT $segmentName, COUNT(DISTINCT region) FROM {} GROUP BY $segmentName LIMIT 100",
        R"(SELECT "$segmentName", COUNT(DISTINCT region) FROM {} GROUP BY 1 LIMIT 100)");
    ask("SELECT region, percentile(amount, 100), distinctCountHLL(region) FROM {} GROUP BY region "
        "LIMIT 100",
        "SELECT region, MAX(amount), 1 FROM {} GROUP BY region LIMIT 100");
  }

  void draw_typed_sums() {
    for_each_query([](QueryStep& query) { query.options["autoRewriteAggregationType"] = "false"; });
    maybe_set_key("pinot.broker.query.enable.auto.rewrite.aggregation.type", {"true"});
    has_typed_sums_ = true;
    ask("SELECT SUM(amount), MIN(amount), MAX(amount), region FROM {} GROUP BY region LIMIT 100");
    maybe_set_option("autoRewriteAggregationType", {"true", "true", "false"});
  }

  void draw_limits() {
    if (dice_.percent(50)) {
      set_key("pinot.broker.query.response.limit", "100");
      set_key("pinot.broker.enable.query.limit.override", dice_.one_of({"true", "false"}));
      ask(fmt::format("SELECT region FROM {{}} LIMIT {}", dice_.between(99, 101)));
      return;
    }
    for_each_query([&](QueryStep& query) {
      if (query.model.ends_with(" LIMIT 10") && query.sql.find(" LIMIT ") == std::string::npos) {
        query = make_query("SELECT COUNT(*) FROM {}");
      }
    });
    set_key("pinot.broker.default.query.limit", dice_.one_of({"2", "3", "50", "-1"}));
    ask("SELECT region, amount FROM {}");
  }

  void draw_null_handling() {
    for_each_query(
        [](QueryStep& query) { query.options.try_emplace("enableNullHandling", "false"); });
    set_key("pinot.broker.query.enable.null.handling", dice_.one_of({"true", "true", "false"}));
    ask("SELECT region, amount FROM {} LIMIT 100").options.erase("enableNullHandling");
  }

  /// The two functions agree on integers.
  void draw_overrides() {
    maybe_set_table_key("/query/expressionOverrideMap", {{{"ceil(amount)", "floor(amount)"}}});
    ask("SELECT SUM(ceil(amount)) FROM {} WHERE ceil(amount) > 0",
        "SELECT TOTAL(amount) FROM {} WHERE amount > 0");
  }

  void draw_names() {
    maybe_set_key("enable.case.insensitive", {"false", "false", "true"});
    ask_count().sql = "SELECT COUNT(*) FROM " + to_upper(without_database(table_));
    const char* key = "pinot.query.sse.parsing.legacy.literal.unescaping";
    const std::string& is_twice =
        scenario_.config.try_emplace(key, dice_.one_of({"true", "false"})).first->second;
    const std::string sql = "SELECT 'a''''b'";
    queries_.push_back(
        {.sql = sql, .at = broker_, .model = is_twice == "true" ? "SELECT 'a''b'" : sql});
  }

  void draw_samplers() {
    const Json sampler = {
        {"name", "small"}, {"type", "firstN"}, {"properties", {{"numSegments", "1"}}}};
    maybe_set_table_key("/tableSamplers/0", {sampler});
    ask_count().options["sampler"] = dice_.one_of({"small", "small", "other"});
  }

  void draw_empty_groups() {
    const bool skips = dice_.percent(70);
    const std::string filtered =
        fmt::format("COUNT(*) FILTER (WHERE amount > {})", dice_.between(0, 20));
    const bool has_plain_count = dice_.percent(25);
    const std::string select = fmt::format("SELECT region, {}{} FROM {{}} GROUP BY region",
                                           filtered, has_plain_count ? ", COUNT(*)" : "");
    ask(fmt::format("SET filteredAggregationsSkipEmptyGroups={}; {} LIMIT 100", skips, select),
        select + (skips && !has_plain_count ? " HAVING " + filtered + " > 0" : "") + " LIMIT 100");
    maybe_set_option("useMultistageEngine", {"true"});
  }

  void draw_plain_keys() {
    for (int count = dice_.between(1, 3); count > 0; --count) {
      const KeyValue& setting = dice_.pick(plain_keys);
      scenario_.config[setting.key] = setting.value;
    }
    if (dice_.percent(10)) {
      cluster_keys_[dice_.one_of(
          {"databaseMaxQueriesPerSecond", "applicationMaxQueriesPerSecond"})] = "2";
    }
  }

  /// A logical table may go to a tenant that only another broker of the cluster has.
  void draw_tenant() {
    if (is_logical_ && cluster_->brokers > 1) {
      add(HttpStep{.method = "PUT",
                   .path = fmt::format("/instances/${{{}/broker2.id}}/updateTags?tags="
                                       "DefaultTenant_BROKER,Gold_BROKER",
                                       cluster_->name),
                   .at = node_name(cluster_->name, Role::controller)});
      logical_keys_["brokerTenant"] = "Gold";
    }
    ask_count().options["enableMultiClusterRouting"] = "true";
  }

  void draw_time_settings() {
    maybe_set_table_key(
        dice_.one_of({"/segmentsConfig/segmentPushFrequency",
                      "/ingestionConfig/batchIngestionConfig/segmentIngestionFrequency"}),
        {"HOURLY", "HOURLY", "DAILY"});
    ask_count();
    if (scenario_.clusters[0].tables[0].schema.find("ts")->type == Type::timestamp) {
      replace_queries_with({"trunc"});
      maybe_set_table_key(
          "/fieldConfigList/0",
          {{{"name", "ts"}, {"timestampConfig", {{"granularities", Json::array({"DAY"})}}}}});
      ask("SELECT DATETRUNC('DAY', ts) FROM {} LIMIT 100",
          "SELECT ts / 86400000 * 86400000 FROM {} LIMIT 100");
    }
  }

  /// A broker reads its cluster's config only when it starts.
  void publish_cluster_config() {
    if (cluster_keys_.empty()) {
      return;
    }
    cluster_keys_["allowParticipantAutoJoin"] = "true";
    add(ZnodeStep{cluster_->name, "CONFIGS/CLUSTER/" + cluster_->name,
                  dump_json({{"id", cluster_->name}, {"simpleFields", cluster_keys_}})});
    add(WaitStep{catch_up_time});
    add(FaultStep{{.kind = FaultKind::restart, .target = broker_}});
    add(WaitStep{recovery_time});
  }

  void define_logical_table(const ClusterSpec& cluster, const std::string& name,
                            const std::vector<std::string>& members,
                            const Json& keys = Json::object()) {
    if (members.empty()) {
      return;
    }
    Json config = draw_logical_config(name, members, cluster.name, shadow_, dice_).to_json();
    config.update(keys);
    add(HttpStep{.method = "PUT",
                 .path = "/logicalTables/" + name,
                 .at = node_name(cluster.name, Role::controller),
                 .body = dump_json(config)});
  }

  /// In a large cluster, the times of an offline table's segments are read only once a logical
  /// table needs them. The queries come while a slow ZooKeeper is still being asked.
  void make_table_hybrid() {
    const std::string& logical = shadow_.logical_tables.front().name;
    const std::vector<std::string> members = members_of(logical);
    std::vector<std::string> offline = members;
    std::erase_if(offline,
                  [](const auto& name) { return table_type_of(name) != TableType::offline; });
    // A table that is pruned by time has its times read in any case.
    for (ClusterSpec& cluster : scenario_.clusters) {
      for (TableSpec& table : cluster.tables) {
        config_in(table)["routing"]["segmentPrunerTypes"] = Json::array();
      }
    }
    // So does a member of a hybrid logical table of its own cluster.
    const ClusterSpec& remote = scenario_.clusters.back();
    define_logical_table(remote, logical, offline);
    define_logical_table(*cluster_, logical, offline);
    add(WaitStep{catch_up_time});
    add(FaultStep{{.kind = FaultKind::delay,
                   .target = broker_,
                   .peer = group_name(remote.name, Role::zookeeper),
                   .amount = 300ms,
                   .duration = 3s}});
    define_logical_table(*cluster_, logical, members);
    QueryStep count =
        make_query("SELECT COUNT(*) FROM " + spell_name(std::string(without_database(logical))));
    count.database = database_of(logical);
    count.options["enableMultiClusterRouting"] = "true";
    for (int queries = 0; queries < 3; ++queries) {
      add(WaitStep{dice_.span(10ms, 400ms)});
      add(count);
    }
  }

  void insert_steps() {
    add(WaitStep{catch_up_time});
    for (QueryStep& query : queries_) {
      if (has_typed_sums_ && !query.sql.starts_with("SELECT SUM(amount)")) {
        query.options["autoRewriteAggregationType"] = "false";
      }
      add(query);
    }
    std::vector<Step>& steps = scenario_.steps;
    if (dice_.percent(30)) {
      steps.insert(steps.end(), setup_.end() - std::ssize(queries_) - 1, setup_.end());
    }
    steps.insert(steps.begin(), setup_.begin(), setup_.end());
  }

  ShadowState& shadow_;
  Dice& dice_;
  Scenario& scenario_ = shadow_.scenario;
  bool is_hybrid_ = !scenario_.clusters[0].tables[0].time_column.empty();
  std::string broker_;
  ClusterSpec* cluster_ = nullptr;  ///< The broker's cluster.
  std::string table_;               ///< With its database, and without a type.
  bool is_logical_ = false;
  bool has_typed_sums_ = false;
  Settings cluster_keys_;
  Json logical_keys_;
  std::vector<Step> setup_;
  std::vector<QueryStep> queries_;
};

}  // namespace

void draw_settings_scene(ShadowState& shadow, Dice& dice) { SettingsScene(shadow, dice).write(); }

}  // namespace cuvee::sim
