#include <gmock/gmock.h>

#include <map>

#include "fakes/controller/table_rules.h"
#include "test_cluster.h"

namespace cuvee::fakes {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Console, ForwardsQueryAndHeadersToALiveBrokerOrSaysThatThereIsNone) {
  TestCluster cluster(1);
  const HttpResponse forwarded = cluster.sim.run(
      cluster.send({.target = "/sql?sql=SELECT%20%22a%22", .headers = {{"Database", "shop"}}}));
  EXPECT_EQ(json_of(forwarded), Json({{"target", "/query/sql"},
                                      {"body", R"({"sql":"SELECT \"a\""})"},
                                      {"database", "shop"}}));
  EXPECT_EQ(json_of(cluster.call("POST", "/sql", "{"))["exceptions"][0]["errorCode"], 100);

  cluster.node("broker").crash();
  EXPECT_EQ(json_of(cluster.call("POST", "/sql", "{}"))["exceptions"][0]["errorCode"], 420);
}

TEST(LogicalTables, NeedNoSchemaButKeepToOneDatabase) {
  TestCluster cluster(1, {TestCluster::table("shop.t_OFFLINE", 0, 1)});
  Json config = *parse_json(R"({"tableName": "all", "refOfflineTableName": "t_OFFLINE",
    "physicalTableConfigMap": {"t_OFFLINE": {}, "far_OFFLINE": {"multiCluster": true}}})");
  const HttpResponse added = cluster.sim.run(
      cluster.send({"POST", "/logicalTables", {{"Database", "shop"}}, dump_json(config)}));
  EXPECT_THAT(added.body, HasSubstr("Pinot 1.5.1 would want a schema"));
  config = json_of(cluster.call("GET", "/logicalTables/shop.all"));
  EXPECT_TRUE(config["physicalTableConfigMap"].contains("shop.far_OFFLINE"));
  EXPECT_EQ(cluster.call("GET", "/tables/shop.all/schema").body,
            cluster.call("GET", "/schemas/shop.t").body);

  config["physicalTableConfigMap"]["lab.far_OFFLINE"]["multiCluster"] = true;
  EXPECT_EQ(cluster.call("PUT", "/logicalTables/shop.all", dump_json(config)).status, 400);
}

TEST(TableSettings, ThoseThatWouldChangeAnswersAreRefusedByNameUnlessIngested) {
  const DeclaredTable table = TestCluster::table(table_t, 0, 1);
  const auto config_with = [&](const char* settings) {
    Json json = table.config.json;
    json.merge_patch(*parse_json(settings));
    return *TableConfig::from_json(json);
  };
  for (const auto& [name, settings] : std::map<std::string, const char*>{
           {"upsertConfig.mode", R"({"upsertConfig": {"mode": "PARTIAL"}})"},
           {"metadataTTL", R"({"dedupConfig": {"metadataTTL": 60}})"},
           {"Groovy",
            R"({"ingestionConfig": {"filterConfig": {"filterFunction": "Groovy({id}, id) "}}})"},
           {"transformConfigs",
            R"({"ingestionConfig": {"transformConfigs": [{"columnName": "a"}]}})"}}) {
    TableConfig config = config_with(settings);
    const Status checked = check_table(config, table.schema);
    ASSERT_FALSE(checked) << name;
    EXPECT_THAT(checked.error().message, HasSubstr(name));
    config.set_custom(TableConfig::ingested_key);
    EXPECT_TRUE(check_table(config, table.schema)) << name;
  }
  EXPECT_TRUE(check_table(config_with(R"({"routing": {"instanceSelectorType": "strictReplicaGroup"},
    "upsertConfig": {"mode": "NONE"}, "ingestionConfig": {"transformConfigs": []},
    "tableIndexConfig": {"invertedIndexColumns": ["id"], "aggregateMetrics": false}})"),
                          table.schema));
}

TEST(TableSettings, ThoseOfAFieldAreRefusedWhenATableWouldUseIt) {
  for (const auto& [key, value] : std::map<std::string, Json>{{"transformFunction", "plus(a, 1)"},
                                                              {"virtualColumnProvider", "a.Class"},
                                                              {"allowTrailingZeros", true}}) {
    TestCluster cluster(1);
    const Json field = {{"name", "id"}, {"dataType", "BIG_DECIMAL"}, {key, value}};
    const Json schema = {{"schemaName", "t"}, {"dimensionFieldSpecs", Json::array({field})}};
    ASSERT_EQ(cluster.call("POST", "/schemas", dump_json(schema)).status, 200);
    EXPECT_THAT(cluster.call("POST", "/tables", dump_json(TableConfig::minimal_json(table_t))).body,
                HasSubstr("id." + key));
  }
}

TEST(Tables, OneIsDeletedThoughThePathsOfItsSegmentsPassAMegabyte) {
  const std::string name(240, 't');
  TestCluster cluster(1, {TestCluster::table(name + "_OFFLINE", 2'100, 1)});
  EXPECT_EQ(cluster.call("DELETE", "/tables/" + name).status, 200);
  EXPECT_THAT(cluster.zookeeper.children(cluster.paths.segment()), ElementsAre());
  EXPECT_TRUE(cluster.disk->segments.empty());
}

TEST(Tables, AChangeThatKeepsTheBrokersLeavesTheListOfAllTablesAlone) {
  TestCluster cluster(1, {TestCluster::table(table_t, 0, 1)});
  cluster.sim.run_for(1s);
  const std::string path = cluster.paths.ideal_state(broker_resource);
  const std::int32_t version = cluster.zookeeper.stat(path)->version;
  EXPECT_EQ(cluster.call("PUT", "/tables/t", dump_json(TableConfig::minimal_json(table_t))).status,
            200);
  EXPECT_EQ(cluster.zookeeper.stat(path)->version, version);
}

}  // namespace
}  // namespace cuvee::fakes
