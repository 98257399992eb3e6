#include "sim/federation/loading.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/format/references.h"
#include "tests/support/scratch_folder.h"

namespace cuvee::sim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

/// One line, so that what follows it begins on line 2.
constexpr std::string_view one_table =
    "clusters: {east: {servers: 2, tables: {sales: {columns: {region: STRING, revenue: LONG}, "
    "rows: [[NY, 1]]}}}, west: {}}\n";

Scenario scenario_of(const Read<Scenario>& read) {
  EXPECT_TRUE(read) << to_string(read.error());
  return read ? *read : Scenario{};
}

/// The text has a ^ where the mistake is.
void expect_mistake(std::string text, std::string_view message) {
  const std::size_t at = text.find('^');
  const std::string before = text.substr(0, at);
  const auto read = read_scenario(text.erase(at, 1), "test.yaml");
  ASSERT_FALSE(read) << text;
  EXPECT_THAT(read.error().message, HasSubstr(message)) << text;
  EXPECT_EQ(read.error().place.line, std::ranges::count(before, '\n') + 1) << text;
  EXPECT_EQ(read.error().place.column, at - before.rfind('\n')) << text;
}

TEST(ScenarioReader, ValuesAreReadByTheirColumnsType) {
  const Scenario scenario = scenario_of(read_scenario(R"(
clusters:
  east:
    tables:
      shop.t_REALTIME:
        columns: {s: STRING, n: INT, tags: STRING_ARRAY, doc: JSON}
        rows:
          - [NO, 007, [007, 1.50], {a: [1, "2"]}]
          - {s: 007, N: null}
          - ["null", 1, [], [1]]
)",
                                                      "test.yaml"));
  const TableSpec& table = scenario.clusters.at(0).tables.at(0);
  EXPECT_EQ(table.name, "shop.t_REALTIME");
  const auto row = [&table](std::size_t index) {
    std::vector<std::string> cells;
    for (const Value& value : table.rows.row(index)) {
      cells.push_back(value.is_null() ? "-" : to_string(value));
    }
    return cells;
  };
  EXPECT_THAT(row(0), ElementsAre("NO", "7", "[007, 1.50]", R"({"a":[1,"2"]})"));
  EXPECT_THAT(row(1), ElementsAre("007", "-", "-", "-"));
  EXPECT_THAT(row(2), ElementsAre("null", "1", "-", "[1]"));
}

TEST(ScenarioReader, FilesAreReadAsPeopleSaveThem) {
  const auto as_utf16 = [](std::string_view latin1) {
    std::string wide = "\xFF\xFE";
    for (const char letter : latin1) {
      wide += {letter, '\0'};
    }
    return wide;
  };
  ScratchFolder folder;
  folder.write("schema.json",
               as_utf16(R"({"dimensionFieldSpecs": [{"name": "s", "dataType": "STRING",
      "maxLength": 4.0}, {"name": "t", "dataType": "TIMESTAMP"}]})"));
  const auto text = [](std::string_view end, std::string_view word) {
    return fmt::format(
        "# caf\xE9{0}start_time: 31 Jan 2025{0}clusters:{0} a:{0}  tables:{0}   t:{0}"
        "    schema: schema.json{0}    ingested: yes{0}    rows: [[{1}, 01/02/2024], [b, "
        "13/02/2024]]",
        end, word);
  };
  for (const std::string& file : {text("\n", "rosés"), "\xEF\xBB\xBF" + text("\r\n", "rosés"),
                                  text("\r", "rosés"), as_utf16(text("\r\n", "ros\xE9s"))}) {
    const Scenario scenario = scenario_of(read_scenario(file, folder.path("test.yaml")));
    EXPECT_EQ(scenario.start_time, TimeOfDay(std::chrono::seconds(1'738'281'600)));
    const TableSpec& table = scenario.clusters.at(0).tables.at(0);
    EXPECT_TRUE(table.ingested);
    EXPECT_EQ(to_string(table.rows.row(0)[0]), "rosé");
    EXPECT_EQ(to_string(table.rows.row(0)[1]), "2024-02-01 00:00:00.0");
  }
  expect_mistake("clusters: {}\nconfig: {a: ^ros\xE9}", "the text is not UTF-8");
  expect_mistake("config:\n  ^a:\u00A01", "this line has a no-break space");
}

TEST(ScenarioReader, RowsAreCutInOrderIntoNearEqualSegments) {
  TableSpec table{.segments = 3};
  table.rows.add("n", Column::of_integers(Type::int32, {1, 2, 3, 4, 5, 6, 7}));
  const std::vector<Batch> segments = segments_of(table);
  ASSERT_EQ(segments.size(), 3);
  EXPECT_THAT(segments[0].columns[0].integers(), ElementsAre(1, 2, 3));
  EXPECT_THAT(segments[1].columns[0].integers(), ElementsAre(4, 5));
  EXPECT_THAT(segments[2].columns[0].integers(), ElementsAre(6, 7));
}

TEST(ScenarioReader, AnIncludeGivesItsFederationAndPathsStayWithTheirFile) {
  ScratchFolder folder;
  folder.write("base/rows.csv", "\xEF\xBB\xBFN\r\n1\r\n2\r\n");
  folder.write("base/base.yaml", R"(
config: {a: 1, b: 2}
defaults: {options: {timeoutMs: 5, kept: x}}
clusters:
  east:
    servers: 3
    tables:
      t: {columns: {n: INT}, file: rows.csv}
      u: {columns: {n: INT}, file: rows.csv}
steps: [{wait: 1s}]
)");
  const Scenario scenario = scenario_of(read_scenario_file(folder.write("top.yaml", R"(
include: base/base.yaml
config: {b: 3}
clusters: {west: {}, east: {tables: {u: {rows: [[9]]}}}}
steps: [{query: SELECT 1, options: {TIMEOUTMS: 6}}]
)")));
  EXPECT_THAT(scenario.config, ElementsAre(Pair("a", "1"), Pair("b", "3")));
  const ClusterSpec& first = scenario.clusters.at(0);
  EXPECT_EQ(first.servers, 3);
  EXPECT_EQ(first.tables.at(0).rows.row_count(), 2);
  EXPECT_EQ(first.tables.at(1).rows.row_count(), 1);
  ASSERT_EQ(scenario.steps.size(), 1);
  EXPECT_THAT(std::get<QueryStep>(scenario.steps[0].action).options,
              ElementsAre(Pair("TIMEOUTMS", "6"), Pair("kept", "x")));
}

TEST(ScenarioReader, AMistakeInAnIncludedFileOrItsDataNamesThatFile) {
  ScratchFolder folder;
  folder.write("rows.csv", "n\n1\nx\n");
  folder.write("base.yaml", "clusters:\n  a: {tables: {t: {columns: {n: INT}, file: rows.csv}}}");
  const auto read = read_scenario_file(folder.write("top.yaml", "include: base.yaml"));
  ASSERT_FALSE(read);
  EXPECT_THAT(to_string(read.error()), HasSubstr("base.yaml:2:45: "));
  EXPECT_THAT(read.error().message, HasSubstr("rows.csv: line 3"));

  folder.write("t.json", R"({"dimensionFieldSpecs": [{"name": "n", "dataType": "INTEGRAL"}]})");
  EXPECT_THAT(read_scenario("clusters: {a: {tables: {t: {schema: t.json}}}}", folder.path("s.yaml"))
                  .error()
                  .message,
              HasSubstr("t.json: field 'n'"));
}

TEST(ScenarioReader, IncludesCannotGoRoundOrOnForEver) {
  ScratchFolder folder;
  folder.write("a.yaml", "include: b.yaml");
  EXPECT_THAT(read_scenario_file(folder.write("b.yaml", "include: ./a.yaml")).error().message,
              HasSubstr("would include itself"));
  for (int number = 0; number < 20; ++number) {
    folder.write(fmt::format("{}.yaml", number), fmt::format("include: {}.yaml", number + 1));
  }
  EXPECT_THAT(read_scenario_file(folder.path("0.yaml")).error().message, HasSubstr("16 deep"));
}

TEST(ScenarioReader, AliasesWorkButCannotBlowUp) {
  const Scenario scenario = scenario_of(
      read_scenario("clusters: {a: &c {servers: 4, brokers: 2}, b: {<<: *c, brokers: 3}}", ""));
  EXPECT_EQ(scenario.clusters.at(1).servers, 4);
  EXPECT_EQ(scenario.clusters.at(1).brokers, 3);

  std::string bomb = fmt::format("k0: &k0 {}\n", std::string(10'000, 'x'));
  for (int level = 1; level < 30; ++level) {
    bomb += fmt::format("k{0}: &k{0} [*k{1}, *k{1}, *k{1}, *k{1}]\n", level, level - 1);
  }
  EXPECT_THAT(read_scenario(bomb, "").error().message, HasSubstr("aliases expand to over"));
  EXPECT_THAT(read_scenario(std::string(100'000, '['), "").error().message, HasSubstr("deep"));
  expect_mistake("a: &a [^*a]", "its own anchor");
}

TEST(ScenarioReader, MistakesInTheFederationAreFoundWithTheirPlace) {
  const auto table = [](std::string_view keys) {
    return fmt::format("clusters:\n  a:\n    tables:\n      t: {{columns: {{n: INT}}, {}}}", keys);
  };
  expect_mistake("^", "needs 'clusters'");
  expect_mistake("^cluster: {}", "did you mean 'clusters'");
  expect_mistake("seed: 1\n^seed: 2", "given twice");
  expect_mistake("seed: 1\n^---\nseed: 2", "one YAML document");
  expect_mistake("version: ^2", "only version 1");
  expect_mistake("broker: ^pinto", "did you mean 'pinot'");
  expect_mistake("include: ^nowhere.yaml", "cannot read");
  expect_mistake("violates: [^no-leaks]", "did you mean 'no-leak'");
  expect_mistake("network: {jitter: ^10}", "0% to 100%");
  expect_mistake("clusters: {a: {zookeeper: ^3}}", "size of a fake ensemble");
  expect_mistake("clusters: {a: {zookeeper: 'zk:1', ^tables: {}}}", "a real cluster");
  expect_mistake("clusters: {a: {zookeeper: 'zk:1'}, b: {zookeeper: ^'zk:1/b'}}", "a has this");
  expect_mistake("clusters: {a: {servers: ^many}}", "not a whole number");
  expect_mistake("clusters: {^client: {}}", "reserved");
  expect_mistake("clusters: {a: {remotes: [^wset]}, west: {}}", "did you mean 'west'");
  expect_mistake("clusters: {a: {tables: {t: {columns: {n: ^STRNG}}}}}", "did you mean 'STRING'");
  expect_mistake("clusters: {a: {tables: {t: {columns: {n: INT, ^N: INT}}}}}", "only in case");
  expect_mistake(table("}\n      ^t_OFFLINE: {columns: {n: INT}"), "given twice");
  expect_mistake(table("}\n      ^t_REALTIME: {columns: {n: LONG}"), "share one schema");
  expect_mistake(std::string(one_table) + "logical_tables: {l: [t, ^default.t]}", "given twice");
  expect_mistake(table("rows: [[1], [^x]]"), "INT");
  expect_mistake(table("rows: [^[1, 2]]"), "this row has 2");
  expect_mistake(table("rows: [{^m: 1}]"), "unknown column 'm'");
  expect_mistake(table("rows: [], ^file: x.csv"), "not both");
  expect_mistake(table("replicas: ^2"), "the cluster has 1");
  expect_mistake(table("rows: [[1]], segments: ^2"), "the table has 1");
  expect_mistake(table("time_column: ^day"), "unknown column 'day'");
  expect_mistake(table("replicas: ^1, table_config: {segmentsConfig: {replication: '2'}}"),
                 "asks for 2 replicas");
  expect_mistake(table("table_config: ^{tableName: other}"), "is of 'other_OFFLINE'");
  expect_mistake(std::string(one_table) + "logical_tables: {a.l: [^b.t]}", "database");
  expect_mistake(std::string(one_table) + "faults: [crash ^wets]", "did you mean 'west'");
  expect_mistake(
      std::string(one_table) + "logical_tables: {l: [sales]}\nfaults: [slow east 1s table ^l]",
      "is a logical table");
  expect_mistake(
      "clusters: {a: {tables: {t: {schema: ^{metricFieldSpec: [{name: n, dataType: INT}]}}}}}",
      "did you mean 'metricFieldSpecs'");
}

TEST(ScenarioReader, MistakesInStepsAreFoundWithTheirPlace) {
  const std::pair<const char*, const char*> cases[] = {
      {"- ^qurey: SELECT 1", "did you mean 'query'"},
      {"- ^heal", "a step is a map"},
      {"- query: SELECT 1\n  ^row: [[1]]", "did you mean 'rows'"},
      {"- query: SELECT 1\n  ^wait: 1s", "two steps"},
      {"- query: SELECT 1\n  rows: [^1]", "each row is a list"},
      {"- query: SELECT 1\n  at: ^east/server1", "not a broker or a controller"},
      {"- query: SELECT 1\n  headers: {a: ^\"b\\r\\nc: d\"}", "one line"},
      {"- query: SELECT 1\n  options: {^a: b;c=d}", "cannot hold ';'"},
      {"- query: ^SELECT ${lone.id}", "unknown reference 'lone.id'"},
      {"- {query: SELECT 1, as: lone}\n- await: ^loan", "did you mean 'lone'"},
      {"- {query: SELECT 1, as: a}\n- await: a\n- await: ^a", "under way"},
      {"- {query: SELECT 1, as: a, ^rows: []}", "there is none"},
      {"- {http: GET /, as: a}\n- {await: a, ^rows: []}", "unknown key 'rows'"},
      {"- http: ^/tables", "a method and a path"},
      {"- {load: east/^sale, rows: []}", "did you mean 'sales'"},
      {"- {load: east/sales, rows: [[NY, ^ten]]}", "LONG"},
      {"- {load: east/sales, rows: [], replaces: [^sales_1]}", "did you mean 'sales_0'"},
      {"- {load: east/sales, rows: [], only: ^east/server1}", "needs the 'segment'"},
      {"- {rebalance: east/sales, servers: [^west/server1]}", "not a server of east"},
      {"- {znode: ^east/a//b, data: x}", "not a znode's path"},
      {"- fault: 'partition east ^wets'", "did you mean 'west'"},
      {"- fault: offline east/sales ^sales_9", "did you mean 'sales_0'"},
      {"- fault: slow east 1s table ^slaes", "did you mean 'sales'"},
      {"- {fault: heal, on: east/broker1^}", "a node and an event"},
      {"- wait: ^30", "not a duration"},
      {"- ^log: \"unclosed\n- wait: 1s\n", "a quote from here on is not closed"},
      {"\t^- wait: 1s", "not tabs"},
  };
  for (const auto& [steps, message] : cases) {
    expect_mistake(fmt::format("{}steps:\n{}", one_table, steps), message);
  }
}

TEST(ScenarioReader, ExpectationsOfANamedStepMoveToItsAwait) {
  const Scenario scenario = scenario_of(read_scenario(
      fmt::format(
          "{}steps: [{{query: x, as: a, errors: [1], rows: none}}, {{await: a, errors: 2}}]",
          one_table),
      ""));
  EXPECT_THAT(scenario.steps.at(1).expected.errors, ElementsAre(2));
  EXPECT_EQ(scenario.steps.at(1).expected.rows, std::optional(Json()));
}

TEST(References, AreReplacedInKeysTooAndCanBeEscaped) {
  const Step step{.action = HttpStep{.path = "/query/${a.id}/$${a.id}"},
                  .expected = {.json = Json{{"${a.id}", {"x${a.id}"}}}}};
  const Result<Step> expanded = expand_references(step, {{"a.id", "7"}});
  ASSERT_TRUE(expanded);
  EXPECT_EQ(std::get<HttpStep>(expanded->action).path, "/query/7/${a.id}");
  EXPECT_EQ(dump_json(*expanded->expected.json), R"({"7":["x7"]})");
}

}  // namespace
}  // namespace cuvee::sim
